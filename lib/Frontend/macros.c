/* The macros that the preprocessor saw defined. */
#include "Frontend/parser.h"

void macros_record(Parser *parser, const CursorList *top_level)
{
    FOR_EACH (cursor, *top_level) {
        if (cursor.kind != CXCursor_MacroDefinition)
            continue;
        const char *name = cursor_name(parser, cursor);
        CursorList *definitions = g_hash_table_lookup(parser->macros, name);
        if (!definitions) {
            definitions = NEW(parser->scratch, CursorList, 0);
            g_hash_table_insert(parser->macros, (void *)name, definitions);
        }
        PUSH(parser->scratch, *definitions, cursor);
    }
}

/* Every definition of `name`, in order. */
const CursorList *macros_named(Parser *parser, const char *name)
{
    static const CursorList none;
    const CursorList *definitions = g_hash_table_lookup(parser->macros, name);
    return definitions ? definitions : &none;
}

/* Finds the tokens [begin, end) of a macro's replacement list. Returns NULL if no file has them. */
File *macros_body(Parser *parser, CXCursor definition, int *begin, int *end)
{
    int name;
    File *file = tokens_spelled_at(parser, clang_getCursorLocation(definition), &name);
    if (!file)
        return NULL;
    const Token *tokens = file->tokens.at;
    bool has_parameters =
        tokens_are(file, name + 1, "(") && tokens[name].end == tokens[name + 1].begin;
    *begin = (has_parameters ? tokens_closing(file, name + 1) : name) + 1;
    *end = tokens_directive_end(file, tokens[name].directive);
    return file;
}
