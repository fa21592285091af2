/* Parses every file, runs the passes, reports, and writes the outputs. */
#include "translate.h"

#include "CodeGen/timers.h"
#include "Report/report.h"
#include "Support/strings.h"
#include "complain.h"
#include "files.h"
#include "opaque.h"
#include "output.h"

/* Why the job's text can only be passed through, or NULL if it can be analysed. */
static const char *obstacle(Arena *arena, const Options *options, const Job *job)
{
    if (options->has_crashed)
        return "parcc crashed; please report this internal error";
    if (!job->unit)
        return "only gcc accepts the file";
    const char *option = job->flags->unfaithful;
    return option ? arena_printf(arena, "parcc cannot follow '%s'", option) : NULL;
}

static bool parse(Arena *arena, const Options *options, Job *job)
{
    size_t size = 0;
    const char *text = file_read(arena, job->input, &size);
    if (!text)
        return false;
    if (g_str_has_prefix(text, SPLICE_BANNER))
        return fail("'%s' is parcc's own output; translate the original", job->input);
    const char *path = file_is_standard(job->input) ? "<stdin>" : job->input;
    const StringList *flags = &job->flags->parse;
    job->unit = options->has_crashed ? NULL : frontend_parse(arena, path, text, size, flags);
    const char *why = obstacle(arena, options, job);
    if (!job->unit && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        job->unit = opaque_unit(arena, path, text, size, flags);
    /* The text is still a correct output, but there is no true report. */
    if (!job->unit || (options->has_crashed && (options->report || options->dumps)))
        return options->has_crashed && fail("internal error: parcc crashed on '%s'", path);
    if (strings_match(&job->unit->undefined, "^MPI_Init"))
        return fail("'%s' uses MPI already; parcc takes sequential programs", path);
    if (why)
        warn("%s: every loop stays sequential, as %s", path, why);
    job->is_understood = !why;
    return true;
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
        if (!parse(arena, options, &sibling))
            return false;
        PUSH(arena, all, sibling);
    }
    FOR_EACH (job, all)
        if (job.is_understood)
            PUSH(arena, units, job.unit);
    frontend_link(arena, &units);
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

bool translate(Arena *arena, const Options *options, JobList *jobs)
{
    bool ok = true;
    FOR_EACH (job, *jobs)
        ok &= parse(arena, options, job_at);
    ok = ok && link_units(arena, options, jobs) && output_check(arena, options, jobs) &&
         analyse_all(arena, options, jobs);
    FOR_EACH (job, *jobs)
        ok = ok && (!job.output || output_write(arena, options, jobs, &job));
    return ok;
}
