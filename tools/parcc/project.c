/* Jobs from the command line, or from a compile_commands.json. */
#include "project.h"

#include "Support/strings.h"
#include "complain.h"
#include "files.h"

#include <string.h>

bool project_is_source(const char *path)
{
    return g_str_has_suffix(path, ".c") || file_is_standard(path);
}

/* An entry has its command as a list or as one string. Returns NULL if it has neither. */
static GStrv entry_words(const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = json_string_value(json_object_get(entry, "command"));
    GStrv words = NULL;
    if (!json_array_size(arguments))
        return command && g_shell_parse_argv(command, NULL, &words, NULL) ? words : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            return NULL;
        g_strv_builder_add(builder, word);
    }
    return g_strv_builder_end(builder);
}

/* The entry's options, and then parcc's own command line. */
static const CcFlags *entry_flags(Arena *arena, const Options *options, GStrv words,
                                  const char *folder)
{
    CcFlags *flags = NEW(arena, CcFlags, .reassociate = false);
    if (!ccflags_take_all(arena, flags, words + 1, folder) ||
        !ccflags_take_all(arena, flags, strings_to_argv(arena, &options->cc.compile), NULL))
        return NULL;
    flags->depfile = options->cc.depfile;
    return flags;
}

static bool is_wanted(const Options *options, const JobList *jobs, const char *path)
{
    bool named = !options->cc.inputs.count;
    FOR_EACH (input, options->cc.inputs)
        named |= file_is_same(input, path);
    FOR_EACH (job, *jobs)
        named &= !file_is_same(job.input, path);
    return named && project_is_source(path);
}

static bool add_entry(Arena *arena, const Options *options, const json_t *entry, JobList *jobs)
{
    const char *folder = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    g_auto(GStrv) words = entry_words(entry);
    if (!folder || !file || !words)
        return fail("each entry of '%s' needs a directory, a file, and a command or arguments",
                    options->database);
    g_autofree char *here = g_get_current_dir();
    if (g_str_equal(folder, here))
        folder = NULL; /* so that __FILE__ stays as it is in the project's build */
    Job job = {.input = file_resolve(arena, folder, file)};
    if (!is_wanted(options, jobs, job.input))
        return true;
    job.flags = entry_flags(arena, options, words, folder);
    PUSH(arena, *jobs, job);
    return job.flags != NULL;
}

static bool read_database(Arena *arena, const Options *options, JobList *jobs)
{
    const char *path = options->database;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        path = file_resolve(arena, path, "compile_commands.json");
    g_autoptr(json_t) entries = file_read_json(arena, path);
    if (!entries)
        return false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_entry(arena, options, json_array_get(entries, i), jobs))
            return false;
    FOR_EACH (input, options->cc.inputs)
        if (is_wanted(options, jobs, input))
            return fail("'%s' has no entry for '%s'", path, input);
    return jobs->count || fail("'%s' lists no C file", path);
}

bool project_gather(Arena *arena, const Options *options, JobList *jobs)
{
    if (options->database)
        return read_database(arena, options, jobs);
    bool links = options->action != ACTION_TRANSLATE;
    FOR_EACH (input, options->cc.inputs)
        if (!links || project_is_source(input))
            PUSH(arena, *jobs, (Job){.input = input, .flags = &options->cc});
    return jobs->count || fail("no input file; --help shows how to give one");
}

static const char *full_path(Arena *arena, const Job *job)
{
    g_autofree char *path =
        g_canonicalize_filename(file_is_standard(job->input) ? "stdin.c" : job->input, NULL);
    return arena_printf(arena, "%s", path);
}

/* The length of the deepest folder that holds every input, with its final slash. */
static size_t common_folder(Arena *arena, const JobList *jobs)
{
    const char *first = full_path(arena, &jobs->at[0]);
    size_t length = strlen(first);
    FOR_EACH (job, *jobs)
        while (first[length - 1] != '/' || strncmp(first, full_path(arena, &job), length) != 0)
            length--;
    return length;
}

void project_place(Arena *arena, JobList *jobs, const char *folder)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (job, *jobs)
        g_hash_table_add(names, strrchr(full_path(arena, &job), '/'));
    bool flat = g_hash_table_size(names) == jobs->count;
    size_t common = common_folder(arena, jobs);
    FOR_EACH (job, *jobs) {
        const char *path = full_path(arena, &job);
        job_at->output = file_resolve(arena, folder, flat ? strrchr(path, '/') + 1 : path + common);
        job_at->makes_folders = true;
    }
}

const char *project_runtime_library(Arena *arena)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return file_resolve(arena, folder, "../lib/libparcc_runtime.a");
}
