/* Finds where in the user's text a prefix can be put before a loop. That is ahead of the pragmas
 * that belong to the loop, which the compiler wants next to it. */
#include "Frontend/parser.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 16 };

static int skip_pragmas(Parser *parser, const File *file, int at, int end, int depth);

/* Whether `name` stands for pragmas alone, whichever of its definitions is in force. */
static bool is_pragma(Parser *parser, const char *name, int depth)
{
    if (strcmp(name, "_Pragma") == 0)
        return true;
    if (depth > MAX_MACRO_DEPTH || !macros_mention(parser, name, pragmas_is_operator))
        return false;
    FOR_EACH (definition, *macros_named(parser, name)) {
        int begin, end;
        const File *file = macros_body(parser, definition, &begin, &end);
        if (!file || skip_pragmas(parser, file, begin, end, depth + 1) != end)
            return false;
    }
    return true;
}

static int skip_pragmas(Parser *parser, const File *file, int at, int end, int depth)
{
    while (at < end && is_pragma(parser, tokens_text(file, at), depth))
        at = 1 + (tokens_are(file, at + 1, "(") ? MAX(tokens_closing(file, at + 1), at) : at);
    return at;
}

/* Whether the first token that file->tokens[at] expands to, pragmas aside, is this `keyword`. */
static bool expands_to(Parser *parser, const File *file, int at, const Token *keyword, int depth)
{
    if (&file->tokens.at[at] == keyword)
        return true;
    FOR_EACH (definition, *macros_named(parser, tokens_text(file, at))) {
        int begin, end;
        const File *home = macros_body(parser, definition, &begin, &end);
        if (!home || depth > MAX_MACRO_DEPTH)
            continue;
        begin = skip_pragmas(parser, home, begin, end, depth);
        if (begin < end && expands_to(parser, home, begin, keyword, depth + 1))
            return true;
    }
    return false;
}

/* The name before the parenthesis that closes at `at`, or `at` itself if it is no parenthesis. */
static int invocation_start(const File *file, int at)
{
    int depth = 0, start = at;
    do
        depth += tokens_are(file, start, ")") - tokens_are(file, start, "(");
    while (depth > 0 && start-- > 0);
    return start == at ? at : start - 1;
}

/* The last token of the code before `first`, past directives and pragmas; -1 if the code may come
 * from another file or end in a pragma. */
static int previous_code(Parser *parser, const File *file, int first)
{
    for (int at = first - 1; at >= 0; at--) {
        const Token *token = &file->tokens.at[at];
        if (!token->skipped && token->directive == at && tokens_are(file, at + 1, "include"))
            return -1;
        if (token->skipped || token->directive >= 0)
            continue;
        int start = invocation_start(file, at);
        if (!is_pragma(parser, tokens_text(file, start), 0))
            return macros_mention(parser, tokens_text(file, start), pragmas_is_operator) ? -1 : at;
        at = start;
    }
    return -1;
}

static bool takes_text(const char *text)
{
    return words_contain("# ## _Pragma", text);
}

/* Whether the macros used in file->tokens[call, first) pass their arguments on untouched. */
static bool passes_arguments(Parser *parser, const File *file, int call, int first)
{
    for (int at = call; at < first; at++) {
        const CursorList *definitions = macros_named(parser, tokens_text(file, at));
        bool encloses = tokens_are(file, at + 1, "(") && tokens_closing(file, at + 1) > first;
        if (encloses && definitions->count > 0 &&
            (cursor_in_system_header(definitions->at[0]) ||
             macros_mention(parser, tokens_text(file, at), takes_text)))
            return false;
    }
    return tokens_are(file, call + 1, "(");
}

/* The token of the main file whose expansion starts with `loop`, or -1. If one token yields several
 * loops, it starts with the first alone, unless it is in an argument that is used several times. */
static int first_token(Parser *parser, CXCursor cursor, SourceLoop *loop)
{
    const File *file = parser->main_file;
    CXFile handle;
    unsigned offset, call_offset;
    int keyword;

    clang_getFileLocation(cursor_start(cursor), &handle, NULL, NULL, &offset);
    clang_getExpansionLocation(cursor_start(cursor), NULL, NULL, NULL, &call_offset);
    if (!clang_File_isEqual(handle, file->handle))
        return -1;
    const File *home = tokens_spelled_at(parser, cursor_start(cursor), &keyword);
    int first = tokens_find(file, offset), call = tokens_find(file, call_offset);
    if (!home || !expands_to(parser, file, first, &home->tokens.at[keyword], 0) ||
        (call != first && !passes_arguments(parser, file, call, first)))
        return -1;
    SourceLoop *rival = g_hash_table_lookup(parser->sites, &file->tokens.at[first]);
    if (rival && call != first)
        rival->offset = -1;
    if (!rival)
        g_hash_table_insert(parser->sites, &file->tokens.at[first], loop);
    return rival ? -1 : first;
}

/* An inline function with external linkage may not use the static functions that a site calls. */
static bool admits_sites(Parser *parser)
{
    return !parser->includes_itself && !parser->context.is_sealed &&
           !(clang_Cursor_isFunctionInlined(parser->declaration) &&
             clang_getCursorLinkage(parser->declaration) == CXLinkage_External);
}

SourceLoop *parse_source_loop(Parser *parser, CXCursor cursor)
{
    SourceLoop *loop = NEW(parser->arena, SourceLoop, .location = cursor_location(parser, cursor),
                           .function = parser->function, .offset = -1);
    const File *file = parser->main_file;
    int first = first_token(parser, cursor, loop);
    int previous = previous_code(parser, file, first);

    if (parser->context.collapses-- > 0)
        loop->pragma = *parser->context.collapsed;
    if (parser->context.in_construct)
        loop->pragma.kind = PRAGMA_SERIAL;
    if (previous < 0)
        return loop;
    if (admits_sites(parser))
        loop->offset =
            previous + 1 == first ? file->tokens.at[first].begin : file->tokens.at[previous].end;
    pragmas_apply(parser, file, previous + 1, first, loop);
    return loop;
}
