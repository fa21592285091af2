/* Conveniences over libclang's cursors. */
#include "Frontend/parser.h"

#include <string.h>

const char *cursor_string(Arena *arena, CXString string)
{
    const char *text = clang_getCString(string);
    text = text ? arena_copy(arena, text, strlen(text) + 1) : "";
    clang_disposeString(string);
    return text;
}

const char *cursor_name(Parser *parser, CXCursor cursor)
{
    return cursor_string(parser->arena, clang_getCursorSpelling(cursor));
}

typedef struct Collector {
    Arena *arena;
    bool operands_only;
    CursorList found;
} Collector;

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData data)
{
    Collector *collector = data;
    (void)parent;
    if (!collector->operands_only || clang_isExpression(child.kind))
        PUSH(collector->arena, collector->found, child);
    return CXChildVisit_Continue;
}

CursorList cursor_children(Parser *parser, CXCursor cursor)
{
    Collector collector = {.arena = parser->scratch};
    clang_visitChildren(cursor, collect, &collector);
    return collector.found;
}

CursorList cursor_operands(Parser *parser, CXCursor cursor)
{
    Collector collector = {.arena = parser->scratch, .operands_only = true};
    clang_visitChildren(cursor, collect, &collector);
    return collector.found;
}

CXSourceLocation cursor_start(CXCursor cursor)
{
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

Location cursor_location(Parser *parser, CXCursor cursor)
{
    CXFile file;
    Location location;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, &location.line, &location.column,
                          NULL);
    location.file = file ? tokens_file(parser, file)->name : parser->unit->path;
    return location;
}

/* Tokenizing starts where the token is spelled, so this also reads tokens that no file holds:
 * pasted ones, and those of predefined macros. */
const char *cursor_first_token(Parser *parser, CXCursor cursor)
{
    CXSourceLocation start = cursor_start(cursor);
    CXToken *tokens;
    unsigned count;

    clang_tokenize(parser->clang, clang_getRange(start, start), &tokens, &count);
    const char *text =
        count ? cursor_string(parser->arena, clang_getTokenSpelling(parser->clang, tokens[0])) : "";
    clang_disposeTokens(parser->clang, tokens, count);
    return text;
}

bool cursor_in_system_header(CXCursor cursor)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

/* The name in [[gnu::name]], or NULL if a macro may supply it. */
static const char *scoped_name(Parser *parser, CXCursor attribute)
{
    int scope;
    const File *file = tokens_spelled_at(parser, cursor_start(attribute), &scope);
    if (!file || !tokens_are(file, scope + 1, "::") || file->tokens.at[scope].directive >= 0)
        return NULL;
    const char *name = tokens_text(file, scope + 2);
    return macros_named(parser, name)->count == 0 ? name : NULL;
}

/* NULL if unknown. */
static const char *attribute_name(Parser *parser, CXCursor attribute)
{
    if (attribute.kind == CXCursor_AsmLabelAttr)
        return "asm";
    const char *name = cursor_first_token(parser, attribute);
    if (words_contain("gnu __gnu__", name))
        name = scoped_name(parser, attribute);
    if (name && g_str_has_prefix(name, "__") && g_str_has_suffix(name + 2, "__"))
        return arena_printf(parser->scratch, "%.*s", (int)strlen(name) - 4, name + 2);
    return name;
}

/* An attribute whose name is unknown may be any of them. */
bool cursor_has_attribute(Parser *parser, CXCursor cursor, const char *names)
{
    if (!clang_Cursor_hasAttrs(cursor))
        return false;
    CursorList children = cursor_children(parser, cursor);
    FOR_EACH (child, children) {
        if (!clang_isAttribute(child.kind))
            continue;
        const char *name = attribute_name(parser, child);
        if (!name || words_contain(names, name))
            return true;
    }
    return false;
}

static guint hash_cursor(gconstpointer cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean same_cursor(gconstpointer a, gconstpointer b)
{
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

GHashTable *cursor_table_new(void)
{
    return g_hash_table_new(hash_cursor, same_cursor);
}

void *cursor_lookup(Parser *parser, CXCursor declaration)
{
    CXCursor key = clang_getCanonicalCursor(declaration);
    return g_hash_table_lookup(parser->entities, &key);
}

void cursor_bind(Parser *parser, CXCursor declaration, void *entity)
{
    CXCursor key = clang_getCanonicalCursor(declaration);
    g_hash_table_insert(parser->entities, arena_copy(parser->scratch, &key, sizeof key), entity);
}
