/* parcc: translates sequential C into MPI C. */
#include "files.h"
#include "translate.h"

#include <stdlib.h>

static bool translate_file(Arena *arena, const Options *options)
{
    const CcFlags *flags = &options->cc;
    if (flags->inputs.count != 1)
        return fail("give one input file; --help shows how");
    bool only_asks = options->report || options->dumps || options->required.count;
    Job job = {.input = flags->inputs.at[0], .output = flags->output, .flags = flags};
    if (!job.output && !only_asks)
        job.output = "-";
    JobList jobs = {0};
    PUSH(arena, jobs, job);
    return translate(arena, options, &jobs);
}

int main(int argc, char **argv)
{
    g_set_prgname("parcc");
    Arena *arena = arena_new();
    Options options = {0};
    bool ok = argc > 0 && options_parse(arena, &options, argv + 1);
    if (ok && options.action == ACTION_HELP)
        options_print_help();
    else if (ok && options.action == ACTION_VERSION)
        puts("parcc " PARCC_VERSION);
    else if (ok)
        ok = translate_file(arena, &options);
    arena_free(arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
