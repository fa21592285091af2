/* Writes depfiles as cc does. */
#include "depfile.h"

#include "files.h"

#include <glib.h>

const char *depfile_quote(Arena *arena, const char *path)
{
    g_autoptr(GString) quoted = g_string_new(path);
    g_string_replace(quoted, "$", "$$", 0);
    g_string_replace(quoted, " ", "\\ ", 0);
    g_string_replace(quoted, "#", "\\#", 0);
    return arena_printf(arena, "%s", quoted->str);
}

const char *depfile_path(Arena *arena, const Depfile *depfile, const char *output)
{
    return depfile->path ? depfile->path : file_with_suffix(arena, output, ".d");
}

static bool is_system_header(const char *path)
{
    return g_regex_match_simple("^(/usr(/local)?/include|/usr/lib|/lib)/", path, G_REGEX_RAW, 0);
}

bool depfile_write(Arena *arena, const Depfile *depfile, const char *output,
                   const StringList *files)
{
    g_autoptr(GString) rule =
        g_string_new(depfile->targets.count ? "" : depfile_quote(arena, output));
    g_autoptr(GString) phonies = g_string_new(NULL);
    FOR_EACH (target, depfile->targets)
        g_string_append_printf(rule, "%s%s", rule->len ? " " : "", target);
    g_string_append_c(rule, ':');
    FOR_EACH (file, *files) {
        if (!depfile->system && is_system_header(file))
            continue;
        g_string_append_printf(rule, " \\\n %s", depfile_quote(arena, file));
        if (depfile->phony && file_at != files->at)
            g_string_append_printf(phonies, "%s:\n", depfile_quote(arena, file));
    }
    g_string_append_printf(rule, "\n%s", phonies->str);
    return file_write(depfile_path(arena, depfile, output), rule->str, rule->len);
}
