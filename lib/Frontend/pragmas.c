/* Reads pragmas: the user's assertions about a loop, other OpenMP constructs, and options that
 * change what arithmetic means. Clang keeps none of them in its tree, so they come from tokens.
 *
 * OpenMP constructs mean what they mean to cc under the same options: nothing without -fopenmp. */
#include "Frontend/parser.h"

#include <stdio.h>
#include <string.h>

static bool is_string(const char *text)
{
    return text[0] == '"';
}

/* The words and punctuation of the #pragma or _Pragma("...") that starts at `at`, if one does. */
static StringList pragma_words(Parser *parser, const File *file, int at)
{
    StringList words = {0};
    if (file->tokens.at[at].skipped)
        return words;
    if (file->tokens.at[at].directive == at && tokens_are(file, at + 1, "pragma")) {
        for (int k = at + 2, end = tokens_directive_end(file, at); k < end; k++)
            PUSH(parser->scratch, words, tokens_text(file, k));
    } else if (tokens_are(file, at, "_Pragma (") && is_string(tokens_text(file, at + 2))) {
        g_auto(GStrv) parts =
            g_regex_split_simple("(\\w+|[^\\s\"])", tokens_text(file, at + 2), G_REGEX_RAW, 0);
        for (size_t k = 1; parts[k - 1] && parts[k]; k += 2)
            PUSH(parser->scratch, words, arena_printf(parser->scratch, "%s", parts[k]));
    }
    return words;
}

static const char *word(const StringList *words, size_t index)
{
    return index < words->count ? words->at[index] : "";
}

static bool word_is(const StringList *words, size_t index, const char *choices)
{
    return words_contain(choices, word(words, index));
}

static bool has_word(const StringList *words, const char *choices)
{
    FOR_EACH (text, *words)
        if (words_contain(choices, text))
            return true;
    return false;
}

/* Where the clauses of an assertion start, or 0 if this is none. */
static size_t first_clause(const StringList *words)
{
    if (!word_is(words, 1, "parallel"))
        return 0;
    if (word_is(words, 0, "parcc"))
        return 2;
    return word_is(words, 0, "omp") && word_is(words, 2, "for") ? 3 : 0;
}

/* OpenMP that running a loop's iterations in order, or on other ranks, would not honour. */
static bool is_construct(const StringList *words)
{
    if (first_clause(words))
        return has_word(words, "ordered copyin inscan");
    return word_is(words, 0, "omp") && !word_is(words, 1, "simd declare");
}

static Var *visible_variable(Parser *parser, const char *name)
{
    Var *local = parse_local_named(parser, name);
    if (local)
        return local;
    FOR_EACH (global, parser->unit->globals)
        if (strcmp(global->name, name) == 0)
            return global;
    return NULL;
}

static VarList *clause_list(Pragma *pragma, const char *clause)
{
    if (strcmp(clause, "private") == 0)
        return &pragma->privates;
    if (strcmp(clause, "firstprivate") == 0)
        return &pragma->first_privates;
    if (strcmp(clause, "lastprivate") == 0)
        return &pragma->last_privates;
    return strcmp(clause, "reduction") == 0 ? &pragma->reductions : NULL;
}

/* Reads "(modifier: a, b[0:n])" from words[*at] on. Returns whether each name is a variable. */
static bool read_variables(Parser *parser, const StringList *words, size_t *at, VarList *list)
{
    StringList names = {0};
    int depth = 0;
    for (bool wants_name = true; *at < words->count; ++*at) {
        depth += word_is(words, *at, "( [") - word_is(words, *at, ") ]");
        if (depth == 0)
            break;
        if (depth == 1 && word_is(words, *at, "( , :")) {
            wants_name = true;
            names.count = word_is(words, *at, ":") ? 0 : names.count;
        } else if (wants_name) {
            wants_name = false;
            PUSH(parser->scratch, names, words->at[*at]);
        }
    }
    FOR_EACH (name, names) {
        Var *var = list ? visible_variable(parser, name) : NULL;
        if (var)
            vars_add(parser->arena, list, var);
        else if (list)
            return false;
    }
    return true;
}

/* An assertion with a clause that is not understood, or with `if`, asserts nothing. */
static Pragma read_assertion(Parser *parser, const StringList *words)
{
    Pragma pragma = {.kind = PRAGMA_PARALLEL};
    for (size_t at = first_clause(words); at < words->count; at++) {
        VarList *list = clause_list(&pragma, words->at[at]);
        if (!list && !word_is(words, at,
                              ", simd shared default schedule collapse num_threads proc_bind order "
                              "simdlen safelen aligned"))
            return (Pragma){0};
        if (!word_is(words, at + 1, "("))
            continue;
        at++;
        if (!read_variables(parser, words, &at, list))
            return (Pragma){0};
    }
    return pragma;
}

static void note_collapse(Parser *parser, const StringList *words, const Pragma *pragma)
{
    for (size_t at = first_clause(words); at > 0 && at < words->count; at++)
        if (word_is(words, at, "collapse") && word_is(words, at + 3, ")")) {
            parser->context.collapsed = pragma;
            parser->context.collapses = (int)g_ascii_strtoll(word(words, at + 2), NULL, 0) - 1;
        }
}

/* Applies the pragmas among file->tokens[begin, end), which come just before a loop. */
void pragmas_apply(Parser *parser, const File *file, int begin, int end, SourceLoop *loop)
{
    for (int at = begin; at < end; at++) {
        StringList words = pragma_words(parser, file, at);
        bool is_omp = word_is(&words, 0, "omp");
        if (word_is(&words, 0, "parcc") && word_is(&words, 1, "serial"))
            loop->pragma = (Pragma){.kind = PRAGMA_SERIAL};
        else if (first_clause(&words) && loop->pragma.kind == PRAGMA_NONE &&
                 !(is_omp && (parser->unit->ignores_openmp || is_construct(&words))))
            loop->pragma = read_assertion(parser, &words);
        note_collapse(parser, &words, &loop->pragma);
        /* Under -fopenmp, cc would reject a site inside such a loop. */
        if (is_omp && has_word(&words, "collapse none"))
            parser->context.is_sealed = true;
    }
}

static bool starts_openmp_text(const char *text)
{
    return strcmp(text, "omp") == 0 || g_str_has_prefix(text, "\"omp ");
}

bool pragmas_is_operator(const char *text)
{
    return strcmp(text, "_Pragma") == 0;
}

/* Whether the macro used at `at` may expand to an OpenMP pragma. Which one is not worked out. */
static bool hides_openmp(Parser *parser, const File *file, int at)
{
    const char *name = tokens_text(file, at);
    return macros_mention(parser, name, pragmas_is_operator) &&
           (macros_mention(parser, name, starts_openmp_text) ||
            (tokens_are(file, at + 1, "(") && starts_openmp_text(tokens_text(file, at + 2))));
}

static void note_own_pragma(Parser *parser, const File *file, int at, const StringList *words)
{
    const Token *token = &file->tokens.at[at];
    int end = token->directive == at ? tokens_directive_end(file, at) : at + 4;
    if (file == parser->main_file && (size_t)end <= file->tokens.count)
        PUSH(parser->arena, parser->unit->own_pragmas,
             (Span){token->begin, file->tokens.at[end - 1].end});
    bool is_known = word_is(words, 1, "serial parallel");
    while (is_known && (size_t)end < file->tokens.count && file->tokens.at[end].directive >= 0)
        end++;
    const char *next = tokens_text(file, end);
    if (token->directive > -1 && token->directive != at)
        return;
    if (!is_known ||
        !(words_contain("for while do _Pragma", next) || macros_named(parser, next)->count)) {
        unsigned line;
        clang_getFileLocation(clang_getLocationForOffset(parser->clang, file->handle, token->begin),
                              NULL, &line, NULL, NULL);
        fprintf(stderr,
                "%s:%u: warning: '#pragma parcc' takes 'parallel' or 'serial', before a loop\n",
                file->name, line);
    }
}

/* `#pragma GCC optimize` or the attribute: clang ignores both, so the whole unit is assumed hit. */
static void note_options(Parser *parser, const File *file, int at)
{
    for (at += tokens_are(file, at, "("); is_string(tokens_text(file, at)); at += 2) {
        const char *options = tokens_text(file, at);
        if (g_regex_match_simple("Ofast|(?<!no-)(fast|unsafe|associative|reciprocal|finite)-math|"
                                 "contract=(fast|on)|no-signed-zeros",
                                 options, G_REGEX_RAW, 0))
            parser->loose_math = "floating point under fast-math options";
        if (strstr(options, "wrapv") || strstr(options, "no-strict-overflow"))
            parser->wraps = true;
    }
}

static void scan_token(Parser *parser, File *file, int at)
{
    const Token *token = &file->tokens.at[at];
    StringList words = pragma_words(parser, file, at);
    bool is_code = token->directive < 0;

    if (word_is(&words, 0, "parcc"))
        note_own_pragma(parser, file, at, &words);
    if (word_is(&words, 0, "weak")) {
        PUSH(parser->scratch, parser->weak_names, word(&words, 1));
        parser->has_aliases |= word_is(&words, 2, "=");
    }
    if (word_is(&words, 1, "FP_CONTRACT") && word_is(&words, 2, "ON"))
        parser->loose_math = "floating point under FP_CONTRACT ON";
    if (words_contain("optimize __optimize__", token->text))
        note_options(parser, file, at + 1);
    if (strcmp(token->text, "scalar_storage_order") == 0)
        parser->reorders_bytes = true;
    if (word_is(&words, 1, "threadprivate") && parser->has_openmp)
        parser->has_thread_privates = true;
    if (((is_code || token->directive == at) && is_construct(&words)) ||
        (is_code && hides_openmp(parser, file, at))) {
        PUSH(parser->scratch, file->constructs, token->begin);
        parser->unit->ignores_openmp = !parser->has_openmp;
    }
}

void pragmas_scan(Parser *parser, File *file)
{
    for (int at = 0; (size_t)at < file->tokens.count; at++)
        if (!file->tokens.at[at].skipped)
            scan_token(parser, file, at);
}

/* Whether an OpenMP construct that is in force lies before `location`, and after the location that
 * was last asked about in that file. */
bool pragmas_pass_construct(Parser *parser, CXSourceLocation location)
{
    CXFile handle;
    unsigned offset;

    if (!parser->has_openmp)
        return false;
    clang_getExpansionLocation(location, &handle, NULL, NULL, &offset);
    File *file = handle ? tokens_file(parser, handle) : parser->main_file;
    if (file->readings > 1) /* an offset does not say which of them it is in */
        return file->constructs.count > 0;
    size_t before = file->constructs_passed;
    while (file->constructs_passed < file->constructs.count &&
           file->constructs.at[file->constructs_passed] <= offset)
        file->constructs_passed++;
    return file->constructs_passed > before;
}
