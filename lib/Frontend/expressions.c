/* Converts expressions: literals, names, conversions and calls here, the rest by dispatch. */
#include "Frontend/parser.h"

#include <string.h>

Expr *parse_opaque(Parser *parser, CXCursor cursor, const char *what)
{
    parse_mentions(parser, cursor);
    return NEW(parser->arena, Expr, .kind = EXPR_OPAQUE, .type = parse_type_of(parser, cursor),
               .location = cursor_location(parser, cursor), .text = what);
}

static bool note_opaque(Expr *expr, void *found)
{
    if (expr->kind == EXPR_OPAQUE)
        *(bool *)found = true;
    return true;
}

bool parse_has_opaque(Expr *expr)
{
    bool found = false;
    ir_walk_expr(expr, note_opaque, &found);
    return found;
}

static bool note_effect(Expr *expr, void *found)
{
    if (expr->kind >= EXPR_CALL)
        *(bool *)found = true;
    return true;
}

bool parse_has_effect(Expr *expr)
{
    bool found = false;
    ir_walk_expr(expr, note_effect, &found);
    return found;
}

/* Clang also folds past side effects, so `cursor` must be known to have none. */
bool parse_constant(CXCursor cursor, int64_t *value)
{
    if (clang_Type_getSizeOf(clang_getCursorType(cursor)) > (long long)sizeof *value)
        return false; /* libclang would drop the high bits */
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

static Expr *folded(Parser *parser, CXCursor cursor)
{
    const Type *type = parse_type_of(parser, cursor);
    int64_t value;
    return type_is_integer(type) && parse_constant(cursor, &value)
               ? ir_int(parser->arena, type, value)
               : NULL;
}

static Expr *floating_literal(Parser *parser, CXCursor cursor)
{
    const char *text = cursor_first_token(parser, cursor);
    if (!g_ascii_isdigit(text[0]) && text[0] != '.')
        return NULL;
    return NEW(parser->arena, Expr, .kind = EXPR_FLOAT, .type = parse_type_of(parser, cursor),
               .text = text);
}

static Expr *string_literal(Parser *parser, CXCursor cursor)
{
    const char *text = cursor_name(parser, cursor);
    parser->unit->reads_errno |= format_converts(text, "m");
    if (text[0] != '"')
        return parse_opaque(parser, cursor, "a wide string");
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "?\?", "\\?\\?", 0);
    return NEW(parser->arena, Expr, .kind = EXPR_STRING,
               .type = parse_type(parser, clang_getCursorType(cursor)),
               .text = arena_printf(parser->arena, "%s", escaped->str));
}

static Expr *reference(Parser *parser, CXCursor cursor)
{
    CXCursor target = clang_getCursorReferenced(cursor);
    if (target.kind == CXCursor_EnumConstantDecl)
        return folded(parser, cursor);
    if (target.kind == CXCursor_FunctionDecl) {
        Function *function = parse_function(parser, target);
        return NEW(parser->arena, Expr, .kind = EXPR_FUNCTION, .function = function,
                   .type = type_pointer(parser->arena, function->type));
    }
    Var *var = parse_var(parser, target);
    const char *hidden = g_hash_table_lookup(parser->hidden, var);
    return hidden ? parse_opaque(parser, cursor, hidden) : ir_var(parser->arena, var);
}

Expr *parse_decayed(Parser *parser, CXCursor cursor)
{
    Arena *arena = parser->arena;
    Expr *expr = parse_expr(parser, cursor);
    if (expr->type->kind != TYPE_ARRAY)
        return expr;
    return ir_address(arena, ir_index(arena, expr, ir_long(arena, 0)));
}

/* As in (size_t)&((T *)0)->member, which is a number and not an address. */
static bool starts_at_null(const Expr *pointer)
{
    const Expr *root = pointer;
    while (root->arity > 0 && root->kind >= EXPR_INDEX && root->kind <= EXPR_BINARY)
        root = root->arg[0];
    return root != pointer && root->kind == EXPR_INT && root->type->kind == TYPE_POINTER;
}

static Expr *converted(Parser *parser, CXCursor cursor, CXCursor operand)
{
    Expr *value = parse_decayed(parser, operand);
    const Type *type = parse_type_of(parser, cursor);
    if (value->kind == EXPR_FUNCTION &&
        clang_getCanonicalType(clang_getCursorType(operand)).kind != CXType_Pointer)
        return value; /* it decays */
    if (type->kind == TYPE_INT && value->type->kind == TYPE_POINTER && starts_at_null(value))
        return parse_has_effect(value) ? NULL : folded(parser, cursor);
    if (type->kind == TYPE_RECORD && value->type != type)
        return parse_opaque(parser, cursor, "a cast to a union");
    if (value->kind == EXPR_OPAQUE && type->kind != TYPE_VOID) {
        value->type = type;
        return value;
    }
    return ir_cast(parser->arena, type, value);
}

/* a ?: b, whose children are a, two views of its value, and b. */
static Expr *omitted_middle(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    Arena *arena = parser->arena;
    const Type *type = parse_type_of(parser, cursor);
    Expr *first = parse_decayed(parser, operands->at[0]);
    Var *kept = ir_temporary(arena, "first", first->type);
    Expr *args[] = {ir_var(arena, kept), ir_cast(arena, type, ir_var(arena, kept)),
                    ir_cast(arena, type, parse_expr(parser, operands->at[3]))};
    Expr *expr = ir_expr(arena, EXPR_BLOCK, type, 0, NULL);

    expr->block = ir_block(arena);
    ir_append(arena, expr->block, ir_decl(arena, kept, first));
    ir_append(arena, expr->block, ir_eval(arena, ir_expr(arena, EXPR_SELECT, type, 3, args)));
    return expr;
}

static Expr *offset_of(Parser *parser, CXCursor cursor, const CursorList *subscripts)
{
    FOR_EACH (subscript, *subscripts)
        if (parse_has_effect(parse_expr(parser, subscript)))
            return NULL;
    return folded(parser, cursor);
}

/* libclang gives implicit conversions the same kind as many builtins. Only the former start where
 * their one operand starts. */
static Expr *unexposed(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    if (operands->count == 1 &&
        clang_equalLocations(cursor_start(cursor), cursor_start(operands->at[0]))) {
        /* Compilers differ on what this says. */
        if (operands->at[0].kind == CXCursor_StringLiteral &&
            strcmp(cursor_first_token(parser, cursor), "__PRETTY_FUNCTION__") == 0)
            return parse_opaque(parser, cursor, "__PRETTY_FUNCTION__");
        return converted(parser, cursor, operands->at[0]);
    }
    const char *token = cursor_first_token(parser, cursor);
    int64_t choice;
    if (strcmp(token, "__builtin_offsetof") == 0)
        return offset_of(parser, cursor, operands);
    if (strcmp(token, "__builtin_types_compatible_p") == 0)
        return folded(parser, cursor);
    if (strcmp(token, "__builtin_choose_expr") == 0 && operands->count == 3 &&
        parse_constant(operands->at[0], &choice))
        return parse_expr(parser, operands->at[choice ? 1 : 2]);
    if (g_str_has_prefix(token, "__"))
        return parse_opaque(parser, cursor, token);
    return operands->count == 4 ? omitted_middle(parser, cursor, operands) : NULL;
}

static Expr *conditional(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    const Type *type = parse_type_of(parser, cursor);
    Expr *args[] = {parse_expr(parser, operands->at[0]), NULL, NULL};
    for (size_t k = 1; k < 3; k++)
        args[k] = ir_cast(parser->arena, type, parse_expr(parser, operands->at[k]));
    if (args[0]->kind == EXPR_INT)
        return args[args[0]->integer ? 1 : 2];
    return ir_expr(parser->arena, EXPR_SELECT, type, 3, args);
}

static Expr *direct_call(Parser *parser, CXCursor cursor, Function *callee, ExprList *args)
{
    Expr *value = parse_builtin_value(parser, callee, args);
    if (value)
        return ir_cast(parser->arena, parse_type_of(parser, cursor), value);
    if (parser->function && words_contain("setjmp _setjmp sigsetjmp __sigsetjmp __builtin_setjmp "
                                          "vfork getcontext swapcontext",
                                          callee->name))
        parser->function->returns_twice = true;
    /* Without a prototype, arguments arrive promoted. */
    for (size_t k = 0; k < MIN(callee->params.count, args->count); k++)
        args->at[k] = ir_cast(parser->arena, callee->params.at[k]->type, args->at[k]);
    Expr *call = ir_call(parser->arena, callee, args->count, args->at);
    call->type = parse_type_of(parser, cursor);
    return call;
}

static Expr *call(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    Expr **args = (Expr **)arena_alloc(parser->scratch, operands->count * sizeof(Expr *));
    for (size_t k = 0; k < operands->count; k++)
        args[k] = parse_expr(parser, operands->at[k]);
    if (args[0]->kind != EXPR_FUNCTION)
        return ir_expr(parser->arena, EXPR_CALL, parse_type_of(parser, cursor), operands->count,
                       args);
    return direct_call(parser, cursor, args[0]->function,
                       &(ExprList){args + 1, operands->count - 1, 0});
}

/* libclang gives the lengths in sizeof(double[n]) but not the type. Reading them in the open keeps
 * n from escaping. */
static Expr *size_of_unknown_type(Parser *parser, CXCursor cursor)
{
    Expr *size = NEW(parser->arena, Expr, .kind = EXPR_OPAQUE, .type = &type_ulong,
                     .location = cursor_location(parser, cursor),
                     .text = "sizeof of a variable-length array type");
    CursorList lengths = cursor_operands(parser, cursor);
    FOR_EACH (length_cursor, lengths) {
        Expr *length = parse_expr(parser, length_cursor);
        if (parse_has_effect(length))
            return parse_opaque(parser, cursor, "sizeof with side effects");
        size = ir_expr(parser->arena, EXPR_COMMA, size->type, 2, (Expr *[]){length, size});
    }
    return size;
}

/* sizeof evaluates an operand of variable-length array type. */
static Expr *size_of(Parser *parser, CXCursor cursor)
{
    Expr *size = folded(parser, cursor);
    if (size)
        return size;
    CursorList children = cursor_children(parser, cursor);
    CXCursor operand = children.count ? children.at[children.count - 1] : cursor;
    if (!parse_is_vla(clang_getCursorType(operand)))
        return size_of_unknown_type(parser, cursor);
    if (clang_isExpression(operand.kind) && parse_has_effect(parse_expr(parser, operand)))
        return NULL;
    return parse_vla_size(parser, clang_getCursorType(operand));
}

/* libclang does not say which association was chosen, but it has the type of the whole. */
static Expr *generic_selection(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    const CXCursor *chosen = NULL;
    for (size_t k = 1; k < operands->count; k++) {
        if (!clang_equalTypes(clang_getCursorType(operands->at[k]), clang_getCursorType(cursor)))
            continue;
        if (chosen)
            return parse_opaque(parser, cursor, "_Generic with several results of one type");
        chosen = &operands->at[k];
    }
    return chosen ? parse_expr(parser, *chosen) : NULL;
}

static Expr *statement_expression(Parser *parser, CXCursor cursor)
{
    Expr *expr = ir_expr(parser->arena, EXPR_BLOCK, parse_type_of(parser, cursor), 0, NULL);
    expr->block = parse_block(parser, cursor_children(parser, cursor).at[0]);
    return expr;
}

static Expr *compound_literal(Parser *parser, CXCursor cursor, CXCursor list)
{
    Expr *value = parse_initializer(parser, list, clang_getCursorType(cursor));
    if (type_is_scalar(value->type)) /* it is an object, which may have its address taken */
        return ir_index(
            parser->arena,
            ir_expr(parser->arena, EXPR_INIT, type_array(parser->arena, value->type, 1), 1, &value),
            ir_long(parser->arena, 0));
    return value;
}

/* Returns NULL for what is not understood. */
static Expr *convert(Parser *parser, CXCursor cursor)
{
    CursorList operands = cursor_operands(parser, cursor);
    CXCursor last = operands.count ? operands.at[operands.count - 1] : cursor;
    const char *disputed = disputes_find(parser, cursor, &operands);

    if (disputed)
        return parse_opaque(parser, cursor, disputed);
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
        return folded(parser, cursor);
    case CXCursor_FloatingLiteral:
    case CXCursor_ImaginaryLiteral:
        return floating_literal(parser, cursor);
    case CXCursor_StringLiteral:
        return string_literal(parser, cursor);
    case CXCursor_DeclRefExpr:
        return reference(parser, cursor);
    case CXCursor_ParenExpr:
        return parse_expr(parser, last);
    case CXCursor_UnexposedExpr:
        return unexposed(parser, cursor, &operands);
    case CXCursor_CStyleCastExpr:
        return parse_cast_lengths(parser, cursor) ? converted(parser, cursor, last) : NULL;
    case CXCursor_ArraySubscriptExpr:
        return parse_subscript(parser, &operands);
    case CXCursor_MemberRefExpr:
        return operands.count == 1 ? parse_member(parser, cursor, last) : NULL;
    case CXCursor_UnaryOperator:
        return parse_unary(parser, cursor, last);
    case CXCursor_BinaryOperator:
        return parse_binary(parser, cursor, operands.at[0], last);
    case CXCursor_CompoundAssignOperator:
        return parse_update(parser, cursor, operands.at[0], last);
    case CXCursor_ConditionalOperator:
        return conditional(parser, cursor, &operands);
    case CXCursor_CallExpr:
        return call(parser, cursor, &operands);
    case CXCursor_UnaryExpr:
        return size_of(parser, cursor);
    case CXCursor_GenericSelectionExpr:
        return generic_selection(parser, cursor, &operands);
    case CXCursor_StmtExpr:
        return statement_expression(parser, cursor);
    case CXCursor_CompoundLiteralExpr:
        return compound_literal(parser, cursor, last);
    default:
        return NULL;
    }
}

/* Generated code has no typedefs, so it would lose these attributes. */
static bool is_punning_typedef(Parser *parser, CXType type)
{
    return clang_Type_getAlignOf(type) < clang_Type_getAlignOf(clang_getCanonicalType(type)) ||
           parse_may_alias(parser, type);
}

/* It has a placeholder for a type, whose size libclang crashes on. */
static bool is_builtin_name(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Unexposed &&
           (cursor.kind == CXCursor_ParenExpr ||
            clang_getCursorReferenced(cursor).kind == CXCursor_FunctionDecl);
}

/* Why no expression of this type can be converted, or NULL. */
static const char *obstacle(Parser *parser, CXCursor cursor)
{
    CXType type = clang_getCursorType(cursor), canonical = clang_getCanonicalType(type);
    if (parser->depth > PARSE_MAX_DEPTH)
        return "an expression nested so deeply";
    if (clang_isVolatileQualifiedType(canonical))
        return "a volatile access";
    if (canonical.kind == CXType_Atomic)
        return "an atomic access";
    if (is_builtin_name(cursor))
        return NULL;
    TypeKind kind = parse_type(parser, type)->kind;
    if (parser->loose_math && (kind == TYPE_FLOAT || kind == TYPE_COMPLEX))
        return parser->loose_math;
    if (kind == TYPE_OPAQUE || is_punning_typedef(parser, type))
        return arena_printf(parser->arena, "the type '%s'",
                            cursor_string(parser->scratch, clang_getTypeSpelling(type)));
    return NULL;
}

Expr *parse_expr(Parser *parser, CXCursor cursor)
{
    const char *what = obstacle(parser, cursor);
    parser->depth++;
    Expr *expr = what ? NULL : convert(parser, cursor);
    parser->depth--;
    if (!expr)
        return parse_opaque(parser, cursor, what ? what : "this expression");
    if (!expr->location.file)
        expr->location = cursor_location(parser, cursor);
    return expr;
}
