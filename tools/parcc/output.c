/* Gathers what the splicer must know of the command line, and writes its result. */
#include "output.h"

#include "Support/strings.h"
#include "complain.h"
#include "files.h"

#include <errno.h>

static const char *target(const Job *job)
{
    return job->target ? job->target : job->output;
}

static bool spares_inputs(const Options *options, const JobList *jobs, const char *output)
{
    bool clobbers = false;
    FOR_EACH (job, *jobs) {
        clobbers |= file_is_same(job.input, output);
        FOR_EACH (file, job.unit->files)
            clobbers |= file_is_same(file, output);
    }
    FOR_EACH (file, options->siblings)
        clobbers |= file_is_same(file, output);
    return !clobbers || fail("the output '%s' would overwrite an input", output);
}

bool output_check(Arena *arena, const Options *options, const JobList *jobs)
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
    if (splice.forced.count && !options->has_crashed)
        splice.forced_macros = find_forced_macros(arena, job);
    FOR_EACH (other, *jobs)
        strings_append(arena, &splice.externals, &other.unit->externals);
    return splice;
}

bool output_write(Arena *arena, const Options *options, const JobList *jobs, const Job *job)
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
