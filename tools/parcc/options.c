/* One table yields the parser of parcc's own options, the help, and spelling suggestions. */
#include "options.h"

#include "Support/strings.h"
#include "complain.h"

#include <string.h>

static size_t edit_distance(Arena *arena, const char *a, const char *b)
{
    size_t length = strlen(b);
    size_t *row = arena_alloc(arena, (length + 1) * sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t substituted = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(substituted, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* The position of `value` in `choices`, or -1, having said so. */
static int choose(const char *option, const char *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (g_str_equal(value, choices[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    fail("%s does not take '%s'; choose from %s", option, value, list);
    return -1;
}

static bool parse_positive(const char *text, int *number)
{
    guint64 parsed = 0;
    bool ok = g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &parsed, NULL);
    *number = (int)parsed;
    return ok;
}

static bool set_report(Options *options, const char *value)
{
    static const char *const formats[] = {"text", "json", "html", NULL};
    int format = choose("--report", value ? value : "text", formats);
    options->report = (Format)(FORMAT_TEXT + format);
    return format >= 0;
}

static bool add_dumps(Options *options, const char *value)
{
    static const char *const tables[] = {"ir", "ist", "deps", "groups", "mapping", NULL};
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = names; *name; name++) {
        int table = choose("--dump", *name, tables);
        if (table < 0)
            return false;
        options->dumps |= (unsigned)DUMP_IR << table;
    }
    return true;
}

static bool add_ranks(Arena *arena, Options *options, const char *value)
{
    g_auto(GStrv) counts = g_strsplit(value, ",", -1);
    for (char **count = counts; *count; count++) {
        int ranks = 0;
        if (!parse_positive(*count, &ranks))
            return fail("-n takes positive numbers of ranks, not '%s'", *count);
        PUSH(arena, options->ranks, ranks);
    }
    return true;
}

static bool add_required(Arena *arena, Options *options, const char *value)
{
    const char *colon = strrchr(value, ':');
    int line = 0;
    if (!colon || !parse_positive(colon + 1, &line))
        return fail("--require-parallel takes FILE:LINE, not '%s'", value);
    const char *file = arena_printf(arena, "%.*s", (int)(colon - value), value);
    PUSH(arena, options->required, (Location){.file = file, .line = (unsigned)line});
    return true;
}

/* X(key, name, argument, help). An argument in brackets is optional, and is joined by '='. */
#define OPTIONS(X)                                                                                 \
    X(RUN, "--run", "", "translate, build and launch")                                             \
    X(CHECK, "--check", "", "compare with the sequential program, and print speed-ups")            \
    X(RANKS, "-n", " N,...", "ranks for --run, --check and --dump=mapping")                        \
    X(DATABASE, "-p", " PATH", "take files and flags from a compile_commands.json")                \
    X(WITH, "--with", " FILE", "read the functions of FILE too, without translating it")           \
    X(REPORT, "--report", "[=text|json|html]", "say what became of each loop, and why")            \
    X(PROFILE, "--profile", " FILE", "add the times of a PARCC_PROFILE to the report")             \
    X(TIME_LOOPS, "--time-loops", "", "have PARCC_PROFILE time sequential loops too")              \
    X(REQUIRE, "--require-parallel", " FILE:LINE", "fail unless that loop is split")               \
    X(DUMP, "--dump", "=TABLE,...", "print ir, ist, deps, groups or mapping")                      \
    X(SCALAPACK, "--scalapack", "", "spread dgemm, dgesv, dgetrf and dpotrf over the ranks")       \
    X(LINK_RUNTIME, "--link-runtime", "", "leave the runtime out; link with -lparcc_runtime")      \
    X(QUIET, "--quiet", "", "print no summary")                                                    \
    X(HELP, "--help", "", "print this help")                                                       \
    X(VERSION, "--version", "", "print the version")

typedef enum Key {
#define X(key, name, argument, help) KEY_##key,
    OPTIONS(X)
#undef X
        KEY_COUNT
} Key;

static const struct {
    const char *name, *argument, *help;
} table[] = {
#define X(key, name, argument, help) {name, argument, help},
    OPTIONS(X)
#undef X
};

static bool apply(Arena *arena, Options *options, Key key, const char *value)
{
    switch (key) {
    case KEY_REPORT:
        return set_report(options, value);
    case KEY_REQUIRE:
        return add_required(arena, options, value);
    case KEY_DUMP:
        return add_dumps(options, value);
    case KEY_RANKS:
        return add_ranks(arena, options, value);
    case KEY_RUN:
        options->action = ACTION_RUN;
        break;
    case KEY_CHECK:
        options->action = ACTION_CHECK;
        break;
    case KEY_DATABASE:
        options->database = value;
        break;
    case KEY_PROFILE:
        options->profile = value;
        break;
    case KEY_WITH:
        PUSH(arena, options->siblings, value);
        break;
    case KEY_TIME_LOOPS:
        options->time_loops = true;
        break;
    case KEY_SCALAPACK:
        options->scalapack = true;
        break;
    case KEY_LINK_RUNTIME:
        options->link_runtime = true;
        break;
    case KEY_QUIET:
        options->quiet = true;
        break;
    case KEY_HELP:
        options->action = ACTION_HELP;
        break;
    case KEY_VERSION:
        options->action = ACTION_VERSION;
        break;
    case KEY_COUNT:
        break;
    }
    return true;
}

/* As ccflags_take, for any option or operand. */
static int take(Arena *arena, Options *options, char *const *words)
{
    size_t length = strcspn(words[0], "=");
    const char *value = words[0][length] ? words[0] + length + 1 : NULL;
    for (Key key = 0; key < KEY_COUNT; key++) {
        const char *name = table[key].name;
        const char *argument = table[key].argument;
        if (strlen(name) != length || strncmp(words[0], name, length) != 0)
            continue;
        if (value && !*argument)
            return fail("'%s' takes no argument", name);
        if (value || !*argument || *argument == '[')
            return apply(arena, options, key, value);
        if (!words[1])
            return fail("'%s' needs an argument: %s%s", name, name, argument);
        return apply(arena, options, key, words[1]) ? 2 : 0;
    }
    return ccflags_take(arena, &options->cc, words, NULL);
}

static bool reject_unknown(Arena *arena, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (Key key = 0; key < KEY_COUNT; key++)
        if (edit_distance(arena, name, table[key].name) <= strlen(table[key].name) / 3)
            return fail("unknown option '%s'; did you mean '%s'?", word, table[key].name);
    return fail("unknown option '%s'; --help lists the options", word);
}

/* No option may go unheeded. */
static bool check_combination(const Options *options)
{
    bool launches = options->action == ACTION_RUN || options->action == ACTION_CHECK;
    if (options->arguments.count && !launches)
        return fail("what follows '--' is for the program, and needs --run or --check");
    if (launches && options->cc.output)
        return fail("--run and --check leave no output file; drop -o");
    if (launches && strings_contain(&options->cc.inputs, "-"))
        return fail("with --run and --check, standard input is the program's; name a source file");
    if (options->action == ACTION_RUN && options->ranks.count > 1)
        return fail("--run takes one number of ranks");
    if (options->ranks.count && !launches && !(options->dumps & DUMP_MAPPING))
        return fail(
            "-n needs --run, --check or --dump=mapping; a translation serves any number of ranks");
    if (options->profile && options->report != FORMAT_JSON && options->report != FORMAT_HTML)
        return fail("--profile needs --report=html or --report=json");
    return true;
}

bool options_parse(Arena *arena, Options *options, char *const *words)
{
    while (*words && !g_str_equal(*words, "--")) {
        int taken = take(arena, options, words);
        if (!taken)
            return false;
        if (options->cc.unknown.count)
            return reject_unknown(arena, *words);
        words += taken;
    }
    for (; words[0] && words[1]; words++)
        PUSH(arena, options->arguments, words[1]);
    return check_combination(options);
}

void options_print_help(void)
{
    puts("Usage: parcc [OPTION]... FILE.c -o OUT.c\n"
         "       parcc [OPTION]... FILE.c... -o FOLDER\n"
         "       parcc --run|--check [OPTION]... FILE.c... [-- ARGUMENT...]\n"
         "Translates sequential C into MPI C that gives the same results:\n"
         "  parcc in.c -o out.c && mpicc -O2 out.c -o prog -lm && mpiexec -n 2 ./prog\n");
    for (Key key = 0; key < KEY_COUNT; key++)
        printf("  %s%-*s %s\n", table[key].name, 29 - (int)strlen(table[key].name),
               table[key].argument, table[key].help);
    puts("\nGive it the flags that you would give cc: -I -D -U -std= -include -MD and so on.\n"
         "-fassociative-math, -ffast-math and -Ofast let it regroup floating-point sums.\n"
         "'-' names standard input or output. `man parcc` has the rest.");
}
