/* Converts initializers. libclang shows them as written, so elided braces and designators are
 * resolved here, by the "current object" rules of C17 6.7.9. */
#include "Frontend/parser.h"

#include <string.h>

enum { MAX_ELEMENTS = 1 << 20 };

/* An aggregate being filled, and its next member. */
typedef struct Level {
    Expr *aggregate;
    CXType source;
    size_t next;
} Level;

typedef VEC(Level) Path;

static bool is_aggregate(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static Level *top(const Path *path)
{
    return &path->at[path->count - 1];
}

static const Type *member_type(const Level *level)
{
    const Type *type = level->aggregate->type;
    return type->kind == TYPE_ARRAY ? type->base : type->fields.at[level->next].type;
}

static CXType member_source(Parser *parser, const Level *level)
{
    if (level->aggregate->type->kind == TYPE_ARRAY)
        return clang_getElementType(clang_getCanonicalType(level->source));
    return clang_getCursorType(parse_record(parser, level->source)->fields.at[level->next]);
}

/* Steps over padding and unnamed bit-fields. Returns whether a member is left. */
static bool find_member(Level *level)
{
    const Type *type = level->aggregate->type;
    if (type->kind == TYPE_ARRAY)
        return (int64_t)level->next < MIN(type->length, MAX_ELEMENTS);
    for (; level->next < type->fields.count; level->next++) {
        const char *name = type->fields.at[level->next].name;
        if (name && !g_str_has_prefix(name, "parcc_pad"))
            return true;
    }
    return false;
}

static void advance(Level *level)
{
    const Type *type = level->aggregate->type;
    level->next = type->is_union ? type->fields.count : level->next + 1;
}

/* The arguments have room for the next power of two. A union keeps only its last member. */
static Expr **slot(Arena *arena, const Level *level)
{
    Expr *aggregate = level->aggregate;
    if (aggregate->type->is_union && aggregate->arity != level->next + 1)
        aggregate->arity = 0;
    for (; aggregate->arity <= level->next; aggregate->arg[aggregate->arity++] = NULL) {
        size_t count = aggregate->arity, capacity = count & (count - 1) ? count + 1 : count;
        aggregate->arg =
            (Expr **)arena_reserve(arena, (void *)aggregate->arg, count, &capacity, sizeof(Expr *));
    }
    return &aggregate->arg[level->next];
}

static bool descend(Parser *parser, Path *path)
{
    if (!find_member(top(path)) || !is_aggregate(member_type(top(path))))
        return false;
    Expr **member = slot(parser->arena, top(path));
    if (!*member)
        *member = ir_expr(parser->arena, EXPR_INIT, member_type(top(path)), 0, NULL);
    PUSH(parser->scratch, *path, (Level){*member, member_source(parser, top(path)), 0});
    return (*member)->kind == EXPR_INIT;
}

/* Clang lists the anonymous members on the way to a field among the designators. */
static bool designate(Parser *parser, Level *level, CXCursor designator)
{
    if (level->aggregate->type->kind == TYPE_ARRAY) {
        int64_t index;
        if (!clang_isExpression(designator.kind) || !parse_constant(designator, &index))
            return false;
        level->next = (size_t)index;
        return true;
    }
    const CursorList *fields = &parse_record(parser, level->source)->fields;
    for (level->next = 0; level->next < fields->count; level->next++)
        if (clang_equalCursors(fields->at[level->next], clang_getCursorReferenced(designator)))
            return true;
    return false;
}

/* [1 ... 2] and [1][2] have the same children, but clang prints them differently. */
static bool may_be_range(Parser *parser)
{
    if (parser->ranges == RANGES_UNKNOWN) {
        const char *text =
            cursor_string(parser->scratch, clang_getCursorPrettyPrinted(parser->declaration, NULL));
        parser->ranges = strstr(text, " ... ") ? RANGES_SOME : RANGES_NONE;
    }
    return parser->ranges == RANGES_SOME;
}

/* Moves `path` to the object that `*item` designates, and replaces `*item` by its value. */
static bool follow_designators(Parser *parser, Path *path, CXCursor *item)
{
    CursorList parts = cursor_children(parser, *item);
    path->count = 1;
    for (size_t k = 0; k + 1 < parts.count; k++) {
        if (k > 0 && clang_isExpression(parts.at[k - 1].kind) &&
            clang_isExpression(parts.at[k].kind) && may_be_range(parser))
            return false;
        if ((k > 0 && !descend(parser, path)) || !designate(parser, top(path), parts.at[k]))
            return false;
    }
    *item = parts.at[parts.count - 1];
    return true;
}

static bool is_designated(CXCursor item)
{
    return item.kind == CXCursor_UnexposedExpr && clang_getCursorType(item).kind == CXType_Void;
}

static bool is_string_for(const Type *type, CXCursor item)
{
    return type->kind == TYPE_ARRAY && type->base->kind == TYPE_INT &&
           parse_is_array(clang_getCursorType(item));
}

static bool initializes_whole(Parser *parser, const Type *type, CXCursor item)
{
    return item.kind == CXCursor_InitListExpr || !is_aggregate(type) || is_string_for(type, item) ||
           parse_type(parser, clang_getCursorType(item)) == type;
}

static bool place(Parser *parser, Path *path, CXCursor item)
{
    if (is_designated(item) && !follow_designators(parser, path, &item))
        return false;
    while (!find_member(top(path))) {
        if (--path->count == 0)
            return false;
        advance(top(path));
    }
    while (!initializes_whole(parser, member_type(top(path)), item))
        if (!descend(parser, path) || !find_member(top(path)))
            return false;
    Expr *value = parse_initializer(parser, item, member_source(parser, top(path)));
    *slot(parser->arena, top(path)) = value;
    advance(top(path));
    return true;
}

/* Decodes one character of a literal as clang spells it. */
static int unescape(const char **text)
{
    static const char letters[] = "abtnvfr";
    const char *at = (*text)++;
    if (*at != '\\')
        return *at;
    if (g_ascii_isdigit(at[1])) {
        *text += 3;
        return (at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0');
    }
    const char *letter = strchr(letters, *(*text)++);
    return letter ? '\a' + (int)(letter - letters) : at[1];
}

static Expr *characters(Parser *parser, CXCursor item, const Type *type)
{
    Expr *string = parse_expr(parser, item);
    if (string->kind != EXPR_STRING)
        return NULL;
    Level level = {.aggregate = ir_expr(parser->arena, EXPR_INIT, type, 0, NULL)};
    const char *text = string->text + 1;
    for (; text[1] != '\0' && (int64_t)level.next < type->length; level.next++)
        *slot(parser->arena, &level) = ir_int(parser->arena, type->base, unescape(&text));
    return level.aggregate;
}

static Expr *braced(Parser *parser, CXCursor list, CXType source, const Type *type)
{
    CursorList items = cursor_children(parser, list);
    if (type_is_scalar(type) && items.count == 0)
        return ir_int(parser->arena, type, 0);
    if (items.count == 1 && (type_is_scalar(type) || is_string_for(type, items.at[0])))
        return parse_initializer(parser, items.at[0], source);
    if (!is_aggregate(type))
        return NULL;

    Path path = {0};
    PUSH(parser->scratch, path,
         (Level){ir_expr(parser->arena, EXPR_INIT, type, 0, NULL), source, 0});
    FOR_EACH (item, items)
        if (!place(parser, &path, item))
            return NULL;
    return path.at[0].aggregate;
}

/* The value that `cursor` gives an object of type `source`. */
Expr *parse_initializer(Parser *parser, CXCursor cursor, CXType source)
{
    const Type *type = parse_type(parser, source);
    Expr *value;

    if (cursor.kind == CXCursor_InitListExpr)
        value = braced(parser, cursor, source, type);
    else if (type->kind == TYPE_ARRAY)
        value = characters(parser, cursor, type);
    else
        value = ir_cast(parser->arena, type, parse_decayed(parser, cursor));
    if (!value) {
        value = parse_opaque(parser, cursor, "this initializer");
        value->type = type;
    }
    if (!value->location.file)
        value->location = cursor_location(parser, cursor);
    return value;
}
