/* Parses every file, runs the passes, reports, and writes the outputs. */
#include "translate.h"

#include "Report/report.h"
#include "files.h"

static bool parse(Arena *arena, Job *job)
{
    size_t size = 0;
    const char *text = file_read(arena, job->input, &size);
    if (!text)
        return false;
    const char *path = file_is_standard(job->input) ? "<stdin>" : job->input;
    job->unit = frontend_parse(arena, path, text, size, &job->flags->parse);
    return job->unit != NULL;
}

static bool spares_inputs(const JobList *jobs, const char *output)
{
    FOR_EACH (job, *jobs) {
        bool clobbers = file_is_same(job.input, output);
        FOR_EACH (file, job.unit->files)
            clobbers |= file_is_same(file, output);
        if (clobbers)
            return fail("the output '%s' would overwrite an input", output);
    }
    return true;
}

static bool check_outputs(Arena *arena, const JobList *jobs)
{
    FOR_EACH (job, *jobs) {
        const Depfile *depfile = &job.flags->depfile;
        if (job.output && !spares_inputs(jobs, job.output))
            return false;
        if (job.output && depfile->wanted &&
            !spares_inputs(jobs, depfile_path(arena, depfile, job.output)))
            return false;
    }
    return true;
}

/* Standard output, unless the translation goes there. */
static FILE *report_stream(const Options *options, const Job *job)
{
    (void)options;
    return job->output && file_is_standard(job->output) ? stderr : stdout;
}

static void analyse(Arena *arena, const Options *options, Job *job)
{
    PipelineOptions pipeline = {
        .reassociate = job->flags->reassociate,
        .want_edges = options->report == FORMAT_JSON || options->report == FORMAT_HTML,
        .dumps = options->dumps,
        .dump_ranks = options->ranks.count ? options->ranks.at[0] : 2,
        .dump_file = report_stream(options, job),
    };
    job->translation = pipeline_run(arena, job->unit, &pipeline);
    FOR_EACH (verdict, job->translation.verdicts)
        if (verdict->warning)
            report_diagnostic(stderr, job->unit, verdict->loop->location, "warning",
                              verdict->warning);
}

static void report(Arena *arena, const Options *options, const Job *job)
{
    FileReport file = {job->unit, job->translation.verdicts};
    if (options->report == FORMAT_TEXT)
        FOR_EACH (verdict, file.verdicts)
            report_remark(arena, report_stream(options, job), job->unit, verdict);
    else if (!options->quiet)
        fprintf(stderr, "%s\n", report_summary(arena, &file));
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

static bool write_output(Arena *arena, const Options *options, const Job *job)
{
    g_autofree char *folder = g_path_get_dirname(job->output);
    SpliceOptions splice = job->flags->splice;
    splice.folder = file_is_standard(job->output) ? NULL : folder;
    splice.link_runtime = options->link_runtime;
    if (splice.forced.count)
        splice.forced_macros = find_forced_macros(arena, job);
    g_autoptr(GString) text = splice_unit(job->unit, &job->translation.generated, &splice);
    StringList files = prerequisites(arena, job);
    const Depfile *depfile = &job->flags->depfile;
    return (!depfile->wanted || depfile_write(arena, depfile, job->output, &files)) &&
           file_write(job->output, text->str, text->len);
}

bool translate(Arena *arena, const Options *options, JobList *jobs)
{
    bool ok = true;
    FOR_EACH (job, *jobs)
        ok &= parse(arena, job_at);
    if (!ok || !check_outputs(arena, jobs))
        return false;
    FOR_EACH (job, *jobs) {
        analyse(arena, options, job_at);
        report(arena, options, job_at);
    }
    FOR_EACH (job, *jobs)
        ok = ok && (!job.output || write_output(arena, options, &job));
    return ok;
}
