/* Finds where in the user's text a prefix can be put before a loop. */
#include "Frontend/parser.h"

enum { MAX_MACRO_DEPTH = 16 };

/* Whether the first token that file->tokens[at] expands to is `keyword`, at that very place. */
static bool expands_to(Parser *parser, const File *file, int at, const Token *keyword, int depth)
{
    if (&file->tokens.at[at] == keyword)
        return true;
    const CursorList *definitions = macros_named(parser, tokens_text(file, at));
    FOR_EACH (definition, *definitions) {
        int begin, end;
        const File *home = macros_body(parser, definition, &begin, &end);
        if (home && begin < end && depth < MAX_MACRO_DEPTH &&
            expands_to(parser, home, begin, keyword, depth + 1))
            return true;
    }
    return false;
}

static int64_t site_offset(Parser *parser, CXCursor loop)
{
    CXFile handle;
    unsigned offset;
    int keyword;

    clang_getExpansionLocation(cursor_start(loop), &handle, NULL, NULL, &offset);
    const File *file = tokens_read(parser, parser->main_file);
    const File *home = tokens_spelled_at(parser, cursor_start(loop), &keyword);
    if (!home || !clang_File_isEqual(handle, file->handle))
        return -1;
    int first = tokens_find(file, offset);
    if (!expands_to(parser, file, first, &home->tokens.at[keyword], 0) ||
        !g_hash_table_add(parser->sites, &file->tokens.at[first]))
        return -1;
    int previous = first - 1;
    while (file->tokens.at[previous].directive >= 0 || file->tokens.at[previous].skipped)
        previous--;
    return previous == first - 1 ? offset : file->tokens.at[previous].end;
}

SourceLoop *parse_source_loop(Parser *parser, CXCursor loop)
{
    return NEW(parser->arena, SourceLoop, .location = cursor_location(parser, loop),
               .function = parser->function, .offset = site_offset(parser, loop));
}
