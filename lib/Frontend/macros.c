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

/* Whether `name` is a macro such as `#define x (x + 1)`: code can then use a variable x where a
 * site that wrote x would get something else. */
bool macros_redefine(Parser *parser, const char *name)
{
    FOR_EACH (definition, *macros_named(parser, name)) {
        int begin = 0, end = 0;
        const File *file = macros_body(parser, definition, &begin, &end);
        if (end - begin > 1 && tokens_are(file, begin - 1, name))
            for (int at = begin; at < end; at++)
                if (tokens_are(file, at, name))
                    return true;
    }
    return false;
}

static bool mention(Parser *parser, const char *name, TokenTest *test, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)name))
        return false;
    FOR_EACH (definition, *macros_named(parser, name)) {
        int begin = 0, end = 0;
        const File *file = cursor_in_system_header(definition)
                               ? NULL
                               : macros_body(parser, definition, &begin, &end);
        for (int at = begin; at < end; at++)
            if (test(tokens_text(file, at)) || mention(parser, tokens_text(file, at), test, seen))
                return true;
    }
    return false;
}

/* Whether `name` is a macro of the user's that may expand to a token that passes `test`. */
bool macros_mention(Parser *parser, const char *name, TokenTest *test)
{
    if (macros_named(parser, name)->count == 0)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    return mention(parser, name, test, seen);
}
