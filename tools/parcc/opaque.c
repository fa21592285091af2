/* Reads a unit's macros, names and files off gcc's preprocessed output. Every word of the user's
 * that no system header has counts as a file-scope name, which errs on the safe side. */
#include "opaque.h"

#include "Support/strings.h"
#include "files.h"
#include "process.h"

#include <string.h>

static const char keywords[] =
    "asm auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef "
    "typeof union unsigned void volatile while";

typedef struct Scan {
    Arena *arena;
    Unit *unit;
    GRegex *word;
    GHashTable *taken; /* words that are not, or are already, in unit->names */
    StringList words;  /* the user's */
    bool in_system;
} Scan;

/* # LINE "FILE" FLAGS, where flag 3 marks a system header. */
static void scan_marker(Scan *scan, const char *line)
{
    const char *open = strchr(line, '"');
    const char *close = strrchr(line, '"');
    g_autofree char *quoted = g_strndup(open + 1, (size_t)(close - open - 1));
    g_autofree char *file = g_strcompress(quoted);
    scan->in_system = strchr(close, '3') || g_str_equal(file, "<built-in>");
    if (file[0] != '<' && !g_str_has_suffix(file, "/") &&
        !strings_contain(&scan->unit->files, file))
        PUSH(scan->arena, scan->unit->files, arena_printf(scan->arena, "%s", file));
}

static void scan_line(Scan *scan, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (g_str_has_prefix(line, "# ") && strchr(line, '"')) {
        scan_marker(scan, line);
    } else if (g_str_has_prefix(line, "#define ") && !scan->in_system) {
        const char *name = line + strlen("#define ");
        PUSH(scan->arena, scan->unit->macros,
             arena_printf(scan->arena, "%.*s", (int)strcspn(name, " ("), name));
    } else if (line[0] != '#') {
        for (g_regex_match(scan->word, line, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *found = g_match_info_fetch(match, 0);
            char *word = arena_printf(scan->arena, "%s", found);
            if (scan->in_system)
                g_hash_table_add(scan->taken, word);
            else
                PUSH(scan->arena, scan->words, word);
        }
    }
}

static void find_names(Arena *arena, Unit *unit, const char *preprocessed)
{
    g_auto(GStrv) lines = g_strsplit(preprocessed, "\n", -1);
    g_auto(GStrv) reserved = g_strsplit(keywords, " ", -1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) word =
        g_regex_new("\"(\\\\.|[^\"])*\"(*SKIP)(*FAIL)|\\b[A-Za-z]\\w*", G_REGEX_RAW, 0, NULL);
    Scan scan = {.arena = arena, .unit = unit, .word = word, .taken = taken};
    for (char **keyword = reserved; *keyword; keyword++)
        g_hash_table_add(taken, *keyword);
    for (char **line = lines; *line; line++)
        scan_line(&scan, *line);
    FOR_EACH (name, scan.words)
        if (g_hash_table_add(taken, (void *)name))
            PUSH(arena, unit->names, name);
    if (strings_contain(&unit->names, "main"))
        strings_add(arena, &unit->externals, "main", NULL);
}

static bool run_gcc(Arena *arena, const char *path, const StringList *flags, const char *mode,
                    const char *out)
{
    Process gcc = {.out = out, .err = "/dev/null"};
    strings_add(arena, &gcc.words, "gcc", mode, "-dD", "-xc", path, NULL);
    strings_append(arena, &gcc.words, flags);
    return process_run(arena, &gcc) == 0;
}

Unit *opaque_unit(Arena *arena, const char *path, const char *text, size_t size,
                  const StringList *flags)
{
    const char *folder = scratch_new(arena);
    if (!folder)
        return NULL;
    const char *out = file_resolve(arena, folder, "preprocessed");
    size_t length = 0;
    bool accepted =
        run_gcc(arena, path, flags, "-fsyntax-only", out) && run_gcc(arena, path, flags, "-E", out);
    const char *preprocessed = accepted ? file_read(arena, out, &length) : NULL;
    scratch_remove(folder);
    if (!preprocessed)
        return NULL;
    Unit *unit = NEW(arena, Unit, .arena = arena, .path = path, .text = text, .size = size);
    find_names(arena, unit, preprocessed);
    return unit;
}
