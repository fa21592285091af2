/* The lengths of variable-length arrays. Clang makes a distinct type for each [n] that is written,
 * and that type flows through expressions, typedefs and typeof, so it is the key to the length. */
#include "Frontend/parser.h"

static CXType bare(CXType source)
{
    return clang_getUnqualifiedType(clang_getCanonicalType(source));
}

static Length *find_length(Parser *parser, CXType array)
{
    for (size_t k = parser->lengths.count; k-- > 0;)
        if (clang_equalTypes(parser->lengths.at[k].array, bare(array)))
            return &parser->lengths.at[k];
    return NULL;
}

/* One [n] of a declarator. */
typedef struct Dimension {
    CXType array;
    CXCursor size;
    const char *object; /* C text for an object of that type */
} Dimension;

typedef VEC(Dimension) DimensionList;

/* Pairs each array in `source` whose length is new with its size expression. libclang lists those
 * last among the children, innermost first, constant ones too. */
static bool find_dimensions(Parser *parser, CXType source, CursorList sizes, const char *object,
                            DimensionList *dimensions)
{
    for (source = bare(source); source.kind == CXType_Pointer || parse_is_array(source);) {
        const Length *known = find_length(parser, source);
        if (known)
            return known->owner && known->value;
        bool is_sized = source.kind == CXType_ConstantArray || source.kind == CXType_VariableArray;
        CXCursor size = is_sized && sizes.count ? sizes.at[--sizes.count] : clang_getNullCursor();
        if (source.kind == CXType_VariableArray) {
            if (clang_Cursor_isNull(size) ||
                !type_is_integer(parse_value_type(parser, clang_getCursorType(size))))
                return false;
            PUSH(parser->scratch, *dimensions, (Dimension){source, size, object});
        }
        source = bare(source.kind == CXType_Pointer ? clang_getPointeeType(source)
                                                    : clang_getElementType(source));
        object = arena_printf(parser->scratch, "%s[0]", object);
    }
    return true;
}

/* An inner length of zero must not make the site divide by zero. */
static const char *length_spelling(Parser *parser, const Dimension *dimension)
{
    const char *object = dimension->object;
    if (parse_is_vla(clang_getElementType(dimension->array)))
        return arena_printf(parser->arena, "(long)(sizeof %s / (sizeof %s[0] + !sizeof %s[0]))",
                            object, object, object);
    return arena_printf(parser->arena, "(long)(sizeof %s / sizeof %s[0])", object, object);
}

static Expr *declare_length(Parser *parser, const Dimension *dimension, const char *owner,
                            Stmt *block)
{
    Arena *arena = parser->arena;
    Expr *size = ir_cast(arena, &type_long, parse_expr(parser, dimension->size));
    if (size->kind == EXPR_INT)
        return size;
    Var *length = ir_temporary(arena, arena_printf(arena, "%s_length", owner), &type_long);
    length->spelling = length_spelling(parser, dimension);
    length->location = size->location;
    length->is_const = true;
    ir_append(arena, block, ir_decl(arena, length, size));
    return ir_var(arena, length);
}

/* Brings a variable, parameter or typedef into scope, and declares its hidden lengths in `block`.
 * Returns whether all of them are known. */
bool parse_declared_lengths(Parser *parser, CXCursor declaration, Var *owner, Stmt *block)
{
    const char *object = declaration.kind == CXCursor_TypedefDecl
                             ? arena_printf(parser->scratch, "(*(%s *)0)", owner->name)
                             : owner->name;
    CXType source = clang_getCursorType(declaration);
    CursorList sizes = cursor_operands(parser, declaration);
    DimensionList dimensions = {0};

    if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)))
        sizes.count--;
    PUSH(parser->scratch, parser->scope, owner);
    bool known = find_dimensions(parser, source, sizes, object, &dimensions);
    FOR_EACH (dimension, dimensions) {
        Expr *value = NULL;
        if (declaration.kind == CXCursor_ParmDecl &&
            clang_equalTypes(dimension.array, bare(source)))
            ir_append(parser->arena, block,
                      ir_eval(parser->arena, parse_expr(parser, dimension.size)));
        else if (known)
            value = declare_length(parser, &dimension, owner->name, block);
        PUSH(parser->scratch, parser->lengths, (Length){dimension.array, value, owner});
    }
    return known;
}

/* A cast has nowhere to declare a variable, so its sizes are evaluated again at each use. */
bool parse_cast_lengths(Parser *parser, CXCursor cast)
{
    CursorList sizes = cursor_operands(parser, cast);
    DimensionList dimensions = {0};
    bool has_effect = false;

    sizes.count--;
    if (!find_dimensions(parser, clang_getCursorType(cast), sizes, "", &dimensions))
        return false;
    FOR_EACH (dimension, dimensions) {
        Expr *size = ir_cast(parser->arena, &type_long, parse_expr(parser, dimension.size));
        has_effect = has_effect || parse_has_effect(size);
        PUSH(parser->scratch, parser->lengths,
             (Length){dimension.array, has_effect ? NULL : size, NULL});
    }
    return !has_effect;
}

/* A site recovers a length from its owner's name, which another declaration may hide. */
static bool is_unnameable(Parser *parser, const Var *owner)
{
    return owner && parse_local_named(parser, owner->name) != owner;
}

/* The number of fixed-size elements in an object of this type, or NULL if unknown. */
Expr *parse_flat_count(Parser *parser, CXType source)
{
    if (!parse_is_vla(source))
        return ir_long(parser->arena, 1);
    const Length *length = find_length(parser, source);
    Expr *inner = parse_flat_count(parser, clang_getElementType(bare(source)));
    if (!length || !length->value || !inner || is_unnameable(parser, length->owner))
        return NULL;
    return ir_binary(parser->arena, OP_MUL, ir_clone_expr(parser->arena, length->value), inner);
}

Expr *parse_vla_size(Parser *parser, CXType source)
{
    Arena *arena = parser->arena;
    Expr *count = parse_flat_count(parser, source);
    if (!count)
        return NULL;
    Expr *element_size = ir_long(arena, parse_type(parser, source)->base->size);
    return ir_cast(arena, &type_ulong, ir_binary(arena, OP_MUL, count, element_size));
}
