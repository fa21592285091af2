/* Parses every file, runs the passes, reports, and writes the outputs. */
#include "translate.h"

#include "CodeGen/timers.h"
#include "Report/report.h"
#include "Support/strings.h"
#include "files.h"
#include "opaque.h"

#include <errno.h>

static bool parse(Arena *arena, Job *job)
{
    size_t size = 0;
    const char *text = file_read(arena, job->input, &size);
    if (!text)
        return false;
    if (g_str_has_prefix(text, SPLICE_BANNER))
        return fail("'%s' is parcc's own output; translate the original", job->input);
    const CcFlags *flags = job->flags;
    const char *path = file_is_standard(job->input) ? "<stdin>" : job->input;
    job->unit = frontend_parse(arena, path, text, size, &flags->parse);
    if (job->unit && strings_match(&job->unit->undefined, "^MPI_Init"))
        return fail("'%s' uses MPI already; parcc takes sequential programs", path);
    job->is_understood = job->unit && !flags->unfaithful;
    if (job->unit && flags->unfaithful)
        warn("%s: every loop stays sequential, as parcc cannot follow '%s'", path,
             flags->unfaithful);
    if (job->unit || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return job->unit != NULL;
    job->unit = opaque_unit(arena, path, text, size, &flags->parse);
    if (job->unit)
        warn("%s: every loop stays sequential, as only gcc accepts the file", path);
    return job->unit != NULL;
}

static bool is_job(const JobList *jobs, const char *path)
{
    FOR_EACH (job, *jobs)
        if (file_is_same(job.input, path))
            return true;
    return false;
}

/* Lets each unit see the functions of the others, and of the files given by --with. */
static bool link_units(Arena *arena, const Options *options, const JobList *jobs)
{
    JobList all = {0};
    UnitList units = {0};
    FOR_EACH (job, *jobs)
        PUSH(arena, all, job);
    FOR_EACH (path, options->siblings) {
        Job sibling = {.input = path, .flags = &options->cc};
        if (is_job(&all, path))
            continue;
        if (!parse(arena, &sibling))
            return false;
        PUSH(arena, all, sibling);
    }
    FOR_EACH (job, all)
        if (job.is_understood)
            PUSH(arena, units, job.unit);
    frontend_link(arena, &units);
    return true;
}

static const char *target(const Job *job)
{
    return job->target ? job->target : job->output;
}

static bool spares_inputs(const Options *options, const JobList *jobs, const char *output)
{
    bool clobbers = is_job(jobs, output);
    FOR_EACH (job, *jobs)
        FOR_EACH (file, job.unit->files)
            clobbers |= file_is_same(file, output);
    FOR_EACH (file, options->siblings)
        clobbers |= file_is_same(file, output);
    return !clobbers || fail("the output '%s' would overwrite an input", output);
}

static bool check_outputs(Arena *arena, const Options *options, const JobList *jobs)
{
    FOR_EACH (job, *jobs) {
        const Depfile *depfile = &job.flags->depfile;
        if (job.output && !spares_inputs(options, jobs, job.output))
            return false;
        if (job.output && depfile->wanted &&
            !spares_inputs(options, jobs, depfile_path(arena, depfile, target(&job))))
            return false;
    }
    return true;
}

static void analyse(Arena *arena, const Options *options, Job *job, FILE *dump_file)
{
    if (!job->is_understood)
        return;
    job->library_calls = offload_find_calls(arena, job->unit);
    PipelineOptions pipeline = {
        .reassociate = job->flags->reassociate,
        .want_edges = options->report == FORMAT_JSON || options->report == FORMAT_HTML,
        .dumps = options->dumps,
        .dump_ranks = options->ranks.count ? options->ranks.at[0] : 2,
        .dump_file = dump_file,
    };
    job->translation = pipeline_run(arena, job->unit, &pipeline);
    if (options->time_loops)
        timers_add(arena, &job->translation.verdicts, &job->translation.generated);
    FOR_EACH (verdict, job->translation.verdicts)
        if (verdict->warning)
            report_diagnostic(stderr, job->unit, verdict->loop->location, "warning",
                              verdict->warning);
}

static void print_report(Arena *arena, const Options *options, const Report *report, FILE *out)
{
    if (options->report == FORMAT_JSON)
        report_json(arena, out, report);
    if (options->report == FORMAT_HTML)
        report_html(arena, out, report);
    FOR_EACH (file, report->files)
        if (options->report == FORMAT_TEXT)
            report_remarks(arena, out, &file);
        else if (!options->report && !options->quiet)
            fprintf(stderr, "%s\n", report_summary(arena, &file));
}

/* `name` may leave out leading folders. */
static bool names_file(Arena *arena, const char *name, const char *path)
{
    return file_is_same(name, path) ||
           g_str_has_suffix(arena_printf(arena, "/%s", path), arena_printf(arena, "/%s", name));
}

/* Of several loops on the line, one is enough. */
static bool is_split(Arena *arena, const Report *report, Location required)
{
    const Verdict *culprit = NULL;
    const Unit *unit = NULL;
    FOR_EACH (file, report->files)
        FOR_EACH (verdict, file.verdicts) {
            Location loop = verdict->loop->location;
            if (loop.line != required.line || !names_file(arena, required.file, loop.file))
                continue;
            if (verdict->outcome == OUTCOME_SPLIT)
                return true;
            unit = culprit ? unit : file.unit;
            culprit = culprit ? culprit : verdict;
        }
    if (!culprit)
        return fail("--require-parallel: no loop starts at %s:%u", required.file, required.line);
    report_explain(arena, stderr, unit, culprit, "error",
                   "this loop is required to split, but is ");
    return false;
}

static bool analyse_all(Arena *arena, const Options *options, JobList *jobs)
{
    const char *output = jobs->at[0].output;
    FILE *out = output && file_is_standard(output) ? stderr : stdout;
    g_autoptr(json_t) profile = options->profile ? file_read_json(arena, options->profile) : NULL;
    if (options->profile && !json_is_array(json_object_get(profile, "loops")))
        return profile && fail("'%s' was not written by PARCC_PROFILE", options->profile);
    Report report = {.profile = profile};
    FOR_EACH (job, *jobs) {
        analyse(arena, options, job_at, out);
        PUSH(arena, report.files,
             (FileReport){job.unit, job_at->translation.verdicts, job_at->library_calls,
                          options->scalapack});
    }
    print_report(arena, options, &report, out);
    bool ok = (fflush(out) == 0 && !ferror(out)) || fail("cannot write the report");
    FOR_EACH (required, options->required)
        ok &= is_split(arena, &report, required);
    return ok;
}

/* An empty file has just the macros of the command line. */
static StringList find_forced_macros(Arena *arena, const Job *job)
{
    StringList macros = {0};
    const Unit *empty = frontend_parse(arena, job->unit->path, "", 0, &job->flags->parse);
    FOR_EACH (name, (empty ? empty : job->unit)->macros) {
        bool given = false;
        FOR_EACH (definition, job->flags->splice.definitions)
            given |= g_str_equal(definition.name, name);
        if (!given)
            PUSH(arena, macros, name);
    }
    return macros;
}

static StringList prerequisites(Arena *arena, const Job *job)
{
    StringList files = {0};
    if (!file_is_standard(job->input))
        PUSH(arena, files, job->input);
    FOR_EACH (file, job->unit->files)
        if (!g_str_equal(file, job->unit->path))
            PUSH(arena, files, file);
    return files;
}

/* The last of the two options wins. */
static bool is_on(const StringList *flags, const char *on, const char *off, bool by_default)
{
    FOR_EACH (flag, *flags)
        if (g_regex_match_simple(on, flag, G_REGEX_RAW, 0))
            by_default = true;
        else if (g_regex_match_simple(off, flag, G_REGEX_RAW, 0))
            by_default = false;
    return by_default;
}

static SpliceOptions splice_options(Arena *arena, const Options *options, const JobList *jobs,
                                    const Job *job)
{
    SpliceOptions splice = job->flags->splice;
    const StringList *flags = &job->flags->parse;
    splice.unsigned_char =
        is_on(flags, "^-f(un|no-)signed-char$", "^-f(no-un)?signed-char$", CHAR_MIN == 0);
    splice.short_enums = is_on(flags, "^-fshort-enums$", "^-fno-short-enums$", false);
    splice.link_runtime = options->link_runtime;
    if (options->scalapack)
        splice.offloaded = job->library_calls;
    if (splice.forced.count)
        splice.forced_macros = find_forced_macros(arena, job);
    FOR_EACH (other, *jobs)
        strings_append(arena, &splice.externals, &other.unit->externals);
    return splice;
}

static bool write_output(Arena *arena, const Options *options, const JobList *jobs, const Job *job)
{
    g_autofree char *folder = g_path_get_dirname(job->output);
    if (job->makes_folders && g_mkdir_with_parents(folder, 0777) != 0)
        return fail("cannot make the folder '%s': %s", folder, g_strerror(errno));
    SpliceOptions splice = splice_options(arena, options, jobs, job);
    splice.folder = file_is_standard(job->output) ? NULL : folder;
    g_autoptr(GString) text = splice_unit(job->unit, &job->translation.generated, &splice);
    StringList files = prerequisites(arena, job);
    const Depfile *depfile = &job->flags->depfile;
    return (!depfile->wanted || depfile_write(arena, depfile, target(job), &files)) &&
           file_write(job->output, text->str, text->len);
}

bool translate(Arena *arena, const Options *options, JobList *jobs)
{
    bool ok = true;
    FOR_EACH (job, *jobs)
        ok &= parse(arena, job_at);
    ok = ok && link_units(arena, options, jobs) && check_outputs(arena, options, jobs) &&
         analyse_all(arena, options, jobs);
    FOR_EACH (job, *jobs)
        ok = ok && (!job.output || write_output(arena, options, jobs, &job));
    return ok;
}
