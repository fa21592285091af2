/* Sorts cc options by one table. */
#include "ccflags.h"

#include "complain.h"
#include "files.h"

#include <string.h>

typedef enum Role {
    ROLE_COMPILE,
    ROLE_PARSE, /* changes what the source means */
    ROLE_PATH,  /* likewise, by naming a folder */
    ROLE_DEFINE,
    ROLE_UNDEFINE,
    ROLE_INCLUDE,
    ROLE_REASSOCIATE,
    ROLE_KEEP_ORDER,
    ROLE_UNFAITHFUL,
    ROLE_LINK,
    ROLE_OUTPUT,
    ROLE_DEPFILE,
    ROLE_UNKNOWN,
} Role;

typedef struct Rule {
    Role role;
    bool has_argument;    /* joined, or the next word */
    const char *spelling; /* a regular expression for the option without its dash or argument */
} Rule;

/* The first match wins. */
static const Rule rules[] = {
    {ROLE_DEFINE, true, "D"},
    {ROLE_UNDEFINE, true, "U"},
    {ROLE_INCLUDE, true, "include"},
    {ROLE_PATH, true, "I|isystem|iquote|idirafter|isysroot|-sysroot=?"},
    {ROLE_PARSE, false, "std=.+|ansi|trigraphs|undef|nostdinc|pthread|f(openmp|freestanding)"},
    {ROLE_PARSE, false, "f(no-)?((un)?signed-char|short-(enums|wchar)|ms-extensions|gnu89-inline)"},
    {ROLE_PARSE, false, "f(no-)?(builtin.*|common|wrapv|strict-(aliasing|overflow)|pic|PIC)"},
    {ROLE_PARSE, false,
     "O[0-9sgz]?|march=.+|m64|m(no-)?(s?sse[0-9.]*|avx.*|fma|bmi2?|popcnt|f16c|aes)"},
    {ROLE_PARSE, false, "f(file|macro)-prefix-map=.*"},
    {ROLE_REASSOCIATE, false, "Ofast|f(fast-math|associative-math|unsafe-math-optimizations)"},
    {ROLE_KEEP_ORDER, false, "fno-(fast-math|associative-math|unsafe-math-optimizations)"},
    {ROLE_UNFAITHFUL, true, "imacros|Xpreprocessor"},
    {ROLE_UNFAITHFUL, false, "Wp,-[DUI](?!_FORTIFY_SOURCE).*"},
    {ROLE_UNFAITHFUL, false, "f(single-precision-constant|pack-struct.*|trapv|sso-struct=.*)"},
    {ROLE_UNFAITHFUL, false, "f(input|(wide-)?exec)-charset=(?!(?i:utf-?8)$).*"},
    {ROLE_UNFAITHFUL, false, "m(x?32|fpmath=.*387.*|long-double-.*|ms-bitfields)"},
    {ROLE_OUTPUT, true, "o"},
    {ROLE_DEPFILE, true, "M[FTQ]"},
    {ROLE_DEPFILE, false, "M(M?D|P)"},
    {ROLE_LINK, true, "[lLTuz]|Xlinker"},
    {ROLE_LINK, false, "Wl,.*|s|static.*|shared|rdynamic|(no-)?pie|nostdlib"},
    {ROLE_COMPILE, true, "x|-param=?|Xassembler|Xclang"},
    {ROLE_COMPILE, false, "[fmgW].*|[cw]|pg|pipe|pedantic(-errors)?"},
    {ROLE_UNKNOWN, false, ".*"},
};

/* Sets `length` to that of the option's name, dash included. */
static const Rule *find_rule(const char *word, int *length)
{
    for (const Rule *rule = rules;; rule++) {
        g_autofree char *pattern =
            g_strdup_printf("^-(?:%s)%s", rule->spelling, rule->has_argument ? "" : "$");
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, word, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, length))
            return rule;
    }
}

/* `text` is NAME, NAME=BODY or NAME(PARAMETERS)=BODY. */
static void define(Arena *arena, SpliceOptions *splice, const char *text, bool defined)
{
    int name = (int)strcspn(text, "(=");
    int head = (int)strcspn(text, "=");
    const char *body = text[head] ? text + head + 1 : "1";
    Definition definition = {
        .name = arena_printf(arena, "%.*s", name, text),
        .parameters = arena_printf(arena, "%.*s", head - name, text + name),
        .body = defined ? arena_printf(arena, "%.*s", (int)strcspn(body, "\n"), body) : NULL,
    };
    FOR_EACH (earlier, splice->definitions)
        if (g_str_equal(earlier.name, definition.name)) {
            *earlier_at = definition;
            return;
        }
    PUSH(arena, splice->definitions, definition);
}

static void take_depfile_option(Arena *arena, Depfile *depfile, const char *name, const char *value)
{
    if (g_str_equal(name, "-MF")) {
        depfile->path = value;
    } else if (g_str_equal(name, "-MP")) {
        depfile->phony = true;
    } else if (value) {
        PUSH(arena, depfile->targets,
             g_str_equal(name, "-MQ") ? depfile_quote(arena, value) : value);
    } else {
        depfile->wanted = true;
        depfile->system = g_str_equal(name, "-MD");
    }
}

/* The working folder is searched first, and then the usual places. */
static const char *find_forced(Arena *arena, const char *folder, const char *name)
{
    g_autofree char *here = g_get_current_dir();
    const char *path = file_resolve(arena, here, file_resolve(arena, folder, name));
    return g_file_test(path, G_FILE_TEST_EXISTS) ? path : name;
}

static void push_option(Arena *arena, StringList *list, const char *name, const char *value)
{
    if (value && g_str_has_suffix(name, "=")) {
        PUSH(arena, *list, arena_printf(arena, "%s%s", name, value));
        return;
    }
    PUSH(arena, *list, name);
    if (value)
        PUSH(arena, *list, value);
}

static void take_option(Arena *arena, CcFlags *flags, Role role, const char *name,
                        const char *value)
{
    switch (role) {
    case ROLE_OUTPUT:
        flags->output = value;
        return;
    case ROLE_DEPFILE:
        take_depfile_option(arena, &flags->depfile, name, value);
        return;
    case ROLE_LINK:
        push_option(arena, &flags->link, name, value);
        return;
    case ROLE_DEFINE:
    case ROLE_UNDEFINE:
        define(arena, &flags->splice, value, role == ROLE_DEFINE);
        push_option(arena, &flags->parse, name, value);
        break;
    case ROLE_INCLUDE:
        PUSH(arena, flags->splice.forced, value);
        push_option(arena, &flags->parse, name, value);
        break;
    case ROLE_PARSE:
    case ROLE_PATH:
        push_option(arena, &flags->parse, name, value);
        break;
    case ROLE_REASSOCIATE:
    case ROLE_KEEP_ORDER:
        flags->reassociate = role == ROLE_REASSOCIATE;
        break;
    case ROLE_UNFAITHFUL:
        flags->unfaithful = name;
        break;
    case ROLE_UNKNOWN:
        PUSH(arena, flags->unknown, name);
        break;
    case ROLE_COMPILE:
        break;
    }
    push_option(arena, &flags->compile, name, value);
}

int ccflags_take(Arena *arena, CcFlags *flags, char *const *words, const char *folder)
{
    const char *word = words[0];
    if (word[0] != '-' || file_is_standard(word)) {
        PUSH(arena, flags->inputs, file_resolve(arena, folder, word));
        return 1;
    }
    int length = 0;
    const Rule *rule = find_rule(word, &length);
    const char *name = arena_printf(arena, "%.*s", length, word);
    if (!rule->has_argument) {
        take_option(arena, flags, rule->role, name, NULL);
        return 1;
    }
    if (!word[length] && !words[1])
        return fail("'%s' needs an argument", word);
    const char *value = arena_printf(arena, "%s", word[length] ? word + length : words[1]);
    if (rule->role == ROLE_PATH)
        value = file_resolve(arena, folder, value);
    if (rule->role == ROLE_INCLUDE)
        value = find_forced(arena, folder, value);
    take_option(arena, flags, rule->role, name, value);
    return word[length] ? 1 : 2;
}

bool ccflags_take_all(Arena *arena, CcFlags *flags, char *const *words, const char *folder)
{
    for (int taken = 0; *words; words += taken)
        if (!(taken = ccflags_take(arena, flags, words, folder)))
            return false;
    return true;
}
