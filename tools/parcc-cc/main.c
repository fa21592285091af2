/* parcc-cc: stands in for cc. It runs mpicc with the command line that it was given, but with each
 * C source replaced by its translation. */
#include "Support/strings.h"
#include "complain.h"
#include "crash.h"
#include "files.h"
#include "process.h"
#include "project.h"

#include <stdlib.h>

typedef struct Invocation {
    Options options;
    StringList original; /* the words after the command's name */
    StringList kept;     /* those, without the options for depfiles */
} Invocation;

static bool split_words(Arena *arena, const char *text, const char *origin, StringList *words)
{
    g_auto(GStrv) parts = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(text, NULL, &parts, &error))
        return error->code == G_SHELL_ERROR_EMPTY_STRING || fail("%s: %s", origin, error->message);
    for (char **part = parts; *part; part++)
        PUSH(arena, *words, arena_printf(arena, "%s", *part));
    return true;
}

/* @FILE stands for the words in FILE. */
static bool expand(Arena *arena, char **argv, StringList *words)
{
    for (; *argv; argv++) {
        g_autofree char *text = NULL;
        if (**argv != '@' || !g_file_get_contents(*argv + 1, &text, NULL, NULL))
            PUSH(arena, *words, *argv);
        else if (!split_words(arena, text, *argv, words))
            return false;
    }
    return true;
}

static bool parse(Arena *arena, char **argv, Invocation *call)
{
    StringList own = {0};
    const char *flags = g_getenv("PARCC_FLAGS");
    call->options.quiet = true;
    if (!split_words(arena, flags ? flags : "", "PARCC_FLAGS", &own) ||
        !options_parse(arena, &call->options, strings_to_argv(arena, &own)) ||
        !expand(arena, argv, &call->original))
        return false;
    for (char *const *word = strings_to_argv(arena, &call->original); *word;) {
        int taken = ccflags_take(arena, &call->options.cc, word, NULL);
        if (!taken)
            return false;
        bool is_for_depfile = g_str_has_prefix(*word, "-M");
        for (; taken; taken--, word++)
            if (!is_for_depfile)
                PUSH(arena, call->kept, *word);
    }
    return true;
}

static bool generates_code(const Invocation *call)
{
    return call->options.cc.inputs.count &&
           !strings_match(&call->original, "^-(E|MM?|fsyntax-only|###)$");
}

/* With -x, a name does not tell the language. With -Wp,-MD, a depfile would list the translation.
 */
static bool can_translate(const Invocation *call)
{
    return generates_code(call) && !strings_match(&call->original, "^-(x.*|Wp,-M.*)$");
}

static bool links_program(const Invocation *call)
{
    return generates_code(call) && !strings_match(&call->original, "^-([cSr]|shared|nostdlib)$");
}

static int run_mpicc(Arena *arena, const Invocation *call, const StringList *words)
{
    Process mpicc = {0};
    PUSH(arena, mpicc.words, mpi_compiler());
    strings_append(arena, &mpicc.words, words);
    /* Used only if no object brings a runtime. Without one, every rank would run main. */
    if (links_program(call))
        strings_add(arena, &mpicc.words, "-u", "parcc_threshold", "-xnone",
                    project_runtime_library(arena), NULL);
    return process_run(arena, &mpicc);
}

static JobList gather(Arena *arena, const CcFlags *flags)
{
    JobList jobs = {0};
    FOR_EACH (input, flags->inputs) {
        g_autofree char *name = g_path_get_basename(input);
        const char *target = flags->output ? flags->output : file_with_suffix(arena, name, ".o");
        if (g_str_has_suffix(input, ".c"))
            PUSH(arena, jobs, (Job){.input = input, .target = target, .flags = flags});
    }
    return jobs;
}

static int compile(Arena *arena, Invocation *call, JobList *jobs, const char *folder)
{
    project_place(arena, jobs, folder);
    if (!translate(arena, &call->options, jobs))
        return EXIT_FAILURE;
    FOR_EACH (job, *jobs)
        FOR_EACH (word, call->kept)
            if (g_str_equal(word, job.input))
                *word_at = job.output;
    PUSH(arena, call->kept, arena_printf(arena, "-ffile-prefix-map=%s=parcc", folder));
    return run_mpicc(arena, call, &call->kept);
}

static int stand_in(Arena *arena, char **argv)
{
    Invocation call = {.options.has_crashed = crash_restart_on_failure(argv)};
    if (!parse(arena, argv + 1, &call))
        return EXIT_FAILURE;
    JobList jobs = gather(arena, &call.options.cc);
    if (!jobs.count || !can_translate(&call))
        return run_mpicc(arena, &call, &call.original);
    const char *folder = scratch_new(arena);
    if (!folder)
        return EXIT_FAILURE;
    int status = compile(arena, &call, &jobs, folder);
    scratch_remove(folder);
    return status;
}

int main(int argc, char **argv)
{
    g_set_prgname("parcc-cc");
    Arena *arena = arena_new();
    int status = argc > 0 ? stand_in(arena, argv) : EXIT_FAILURE;
    arena_free(arena);
    return status;
}
