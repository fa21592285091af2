/* parcc: translates sequential C into MPI C. */
#include "complain.h"
#include "crash.h"
#include "launch.h"
#include "project.h"

#include <stdlib.h>

static bool translate_files(Arena *arena, const Options *options)
{
    JobList jobs = {0};
    if (!project_gather(arena, options, &jobs))
        return false;
    const char *output = options->cc.output;
    bool only_asks = options->report || options->dumps || options->required.count;
    if (!output && only_asks)
        return translate(arena, options, &jobs);

    output = output ? output : "-";
    bool is_folder = g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR);
    if (jobs.count == 1 && !options->database && !is_folder)
        jobs.at[0].output = output;
    else if (project_is_source(output) && !is_folder)
        return fail("a project is translated into a folder: give -o FOLDER");
    else
        project_place(arena, &jobs, output);
    return translate(arena, options, &jobs);
}

static int act(Arena *arena, const Options *options)
{
    switch (options->action) {
    case ACTION_TRANSLATE:
        return translate_files(arena, options) ? EXIT_SUCCESS : EXIT_FAILURE;
    case ACTION_RUN:
    case ACTION_CHECK:
        return launch(arena, options);
    case ACTION_HELP:
        options_print_help();
        break;
    case ACTION_VERSION:
        puts("parcc " PARCC_VERSION);
        break;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    g_set_prgname("parcc");
    Arena *arena = arena_new();
    Options options = {.has_crashed = crash_restart_on_failure(argv)};
    bool understood = argc > 0 && options_parse(arena, &options, argv + 1);
    int status = understood ? act(arena, &options) : EXIT_FAILURE;
    arena_free(arena);
    return status;
}
