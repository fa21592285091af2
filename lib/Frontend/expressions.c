/* Converts expressions.
 *
 * An lvalue of variable-length array type is represented by a pointer to its first fixed-size
 * element. For it, decay, & and * change nothing, and subscripts are scaled. */
#include "Frontend/parser.h"

#include <string.h>

static const Type *value_type(Parser *parser, CXCursor cursor)
{
    return parse_value_type(parser, clang_getCursorType(cursor));
}

Expr *parse_opaque(Parser *parser, CXCursor cursor, const char *what)
{
    parse_mentions(parser, cursor);
    return NEW(parser->arena, Expr, .kind = EXPR_OPAQUE, .type = value_type(parser, cursor),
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
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

static Expr *folded(Parser *parser, CXCursor cursor)
{
    const Type *type = value_type(parser, cursor);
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
    return NEW(parser->arena, Expr, .kind = EXPR_FLOAT, .type = value_type(parser, cursor),
               .text = text);
}

static Expr *string_literal(Parser *parser, CXCursor cursor)
{
    const char *text = cursor_name(parser, cursor);
    if (text[0] != '"')
        return parse_opaque(parser, cursor, "a wide string");
    if (strstr(text, "%m"))
        parser->unit->observes_errno = true;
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

static Expr *converted(Parser *parser, CXCursor cursor, CXCursor operand)
{
    Expr *value = parse_decayed(parser, operand);
    const Type *type = value_type(parser, cursor);
    if (value->kind == EXPR_FUNCTION &&
        clang_getCanonicalType(clang_getCursorType(operand)).kind != CXType_Pointer)
        return value; /* it decays */
    if (type->kind == TYPE_RECORD && value->type != type)
        return parse_opaque(parser, cursor, "a cast to a union");
    if (value->kind == EXPR_OPAQUE && type->kind != TYPE_VOID) {
        value->type = type;
        return value;
    }
    return ir_cast(parser->arena, type, value);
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
    if (words_contain("__builtin_offsetof __builtin_types_compatible_p", token))
        return folded(parser, cursor);
    if (strcmp(token, "__builtin_choose_expr") == 0 && operands->count == 3 &&
        parse_constant(operands->at[0], &choice))
        return parse_expr(parser, operands->at[choice ? 1 : 2]);
    if (g_str_has_prefix(token, "__"))
        return parse_opaque(parser, cursor, token);
    return operands->count == 4 ? parse_opaque(parser, cursor, "'?:' without a middle") : NULL;
}

static CXType pointee_of(CXCursor pointer)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(pointer));
    return parse_is_array(type) ? clang_getElementType(type) : clang_getPointeeType(type);
}

/* `count` objects of type `pointee`, in units of the flattened pointer. */
static Expr *scaled(Parser *parser, Expr *count, CXType pointee)
{
    if (!parse_is_vla(pointee))
        return count;
    Expr *stride = parse_flat_count(parser, pointee);
    return stride
               ? ir_binary(parser->arena, OP_MUL, ir_cast(parser->arena, &type_long, count), stride)
               : NULL;
}

static Expr *element(Parser *parser, CXCursor base_cursor, Expr *index)
{
    Expr *base = parse_expr(parser, base_cursor);
    CXType pointee = pointee_of(base_cursor);
    if (base->type->kind != TYPE_POINTER || base->type->base->kind == TYPE_VOID)
        return NULL;
    if (base->type->base->kind == TYPE_FUNCTION)
        return base;
    if (!parse_is_vla(pointee))
        return ir_index(parser->arena, base, index);
    index = ir_is_int(index, 0) ? index : scaled(parser, index, pointee);
    return index ? ir_binary(parser->arena, OP_ADD, base, index) : NULL;
}

static Expr *subscript(Parser *parser, const CursorList *operands)
{
    bool swapped = type_is_integer(value_type(parser, operands->at[0]));
    return element(parser, operands->at[swapped], parse_expr(parser, operands->at[!swapped]));
}

/* Finds `target` in `record`, or in the anonymous members that libclang steps over. */
static Expr *find_member(Parser *parser, Expr *object, CXCursor target)
{
    const Record *owner =
        parse_record(parser, clang_getCursorType(clang_getCursorSemanticParent(target)));
    for (size_t k = 0; k < object->type->fields.count; k++) {
        const Field *field = &object->type->fields.at[k];
        if (object->type == owner->type && clang_equalCursors(owner->fields.at[k], target))
            return ir_member(parser->arena, object, field);
        if (object->type != owner->type && g_str_has_prefix(field->name, "parcc_member")) {
            Expr *inner = find_member(parser, ir_member(parser->arena, object, field), target);
            if (inner)
                return inner;
        }
    }
    return NULL;
}

static Expr *member(Parser *parser, CXCursor cursor, CXCursor base)
{
    Expr *object = parse_expr(parser, base);
    if (object->kind == EXPR_OPAQUE)
        return parse_opaque(parser, cursor, object->text);
    if (object->type->kind == TYPE_POINTER)
        object = ir_index(parser->arena, object, ir_long(parser->arena, 0));
    Expr *found = find_member(parser, object, clang_getCursorReferenced(cursor));
    if (!found)
        return parse_opaque(parser, cursor, "a member of a packed record");
    /* gcc computes with these in their own width, and clang in 64 bits. */
    if (found->field->bits >= 32 && found->field->bits < 8 * found->type->size)
        return parse_opaque(parser, cursor, "a bit-field wider than an int");
    return found;
}

static Expr *assignment(Arena *arena, Op op, const Type *via, Expr *target, Expr *value)
{
    Expr *expr = ir_expr(arena, EXPR_ASSIGN, target->type, 2, (Expr *[]){target, value});
    expr->op = op;
    expr->via = via;
    return expr;
}

/* gcc keeps a real operand real beside a complex one. */
static Expr *as_written(Expr *operand)
{
    bool is_widened = operand->kind == EXPR_CAST && operand->type->kind == TYPE_COMPLEX &&
                      operand->arg[0]->type->kind != TYPE_COMPLEX;
    return is_widened ? operand->arg[0] : operand;
}

static Expr *arithmetic_operand(Parser *parser, CXCursor cursor)
{
    Expr *operand = parse_expr(parser, cursor);
    if (cursor.kind != CXCursor_UnexposedExpr || operand->type->kind != TYPE_COMPLEX)
        return operand;
    CursorList inner = cursor_operands(parser, cursor);
    bool was_real = inner.count == 1 && value_type(parser, inner.at[0])->kind != TYPE_COMPLEX;
    return was_real ? as_written(operand) : operand;
}

static Expr *update(Parser *parser, Op op, CXCursor target_cursor, Expr *value)
{
    Arena *arena = parser->arena;
    Expr *target = parse_expr(parser, target_cursor);
    const Type *type = target->type;

    if (!type_is_scalar(type) || !type_is_scalar(value->type))
        return NULL;
    if (type->kind == TYPE_POINTER) {
        value = type->base->size > 0 ? scaled(parser, value, pointee_of(target_cursor)) : NULL;
        return value ? assignment(arena, op, type, target, value) : NULL;
    }
    if (target->kind == EXPR_MEMBER && target->field->bits > 0 && target->field->bits < 32)
        type = &type_int;
    if (op == OP_SHL || op == OP_SHR)
        return assignment(arena, op, type_promoted(type), target, value);
    const Type *via = type_common(type, value->type);
    bool stays_real = via->kind == TYPE_COMPLEX && value->type->kind != TYPE_COMPLEX;
    if (type->kind == TYPE_COMPLEX && via->kind != TYPE_COMPLEX)
        return NULL;
    return assignment(arena, op, via, target, ir_cast(arena, stays_real ? via->base : via, value));
}

static Expr *step(Parser *parser, Op op, CXCursor target, ExprKind kind)
{
    Expr *expr = update(parser, op, target, ir_int(parser->arena, &type_int, 1));
    if (expr)
        expr->kind = kind;
    return expr;
}

static Expr *address(Parser *parser, CXCursor cursor, CXCursor operand)
{
    Expr *lvalue = parse_expr(parser, operand);
    const Type *type = value_type(parser, cursor);
    if (lvalue->kind == EXPR_OPAQUE)
        return parse_opaque(parser, cursor, lvalue->text);
    /* A function or a variable-length array is represented by its address already. */
    if (lvalue->type->kind == TYPE_POINTER && type_equal(lvalue->type, type))
        return lvalue;
    return ir_cast(parser->arena, type, ir_address(parser->arena, lvalue));
}

static Expr *unary(Parser *parser, CXCursor cursor, CXCursor operand)
{
    static const Op ops[] = {
        [CXUnaryOperator_Minus] = OP_NEG, [CXUnaryOperator_Not] = OP_COMPLEMENT,
        [CXUnaryOperator_LNot] = OP_NOT,  [CXUnaryOperator_Real] = OP_REAL,
        [CXUnaryOperator_Imag] = OP_IMAG,
    };
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);

    switch (kind) {
    case CXUnaryOperator_PostInc:
        return step(parser, OP_ADD, operand, EXPR_POSTFIX);
    case CXUnaryOperator_PostDec:
        return step(parser, OP_SUB, operand, EXPR_POSTFIX);
    case CXUnaryOperator_PreInc:
        return step(parser, OP_ADD, operand, EXPR_ASSIGN);
    case CXUnaryOperator_PreDec:
        return step(parser, OP_SUB, operand, EXPR_ASSIGN);
    case CXUnaryOperator_AddrOf:
        return address(parser, cursor, operand);
    case CXUnaryOperator_Deref:
        return element(parser, operand, ir_long(parser->arena, 0));
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension:
        return parse_expr(parser, operand);
    default:
        return ir_unary(parser->arena, ops[kind], parse_expr(parser, operand));
    }
}

/* GNU C steps a void pointer by bytes. */
static Expr *steppable(Arena *arena, Expr *pointer)
{
    bool is_void = pointer->type->kind == TYPE_POINTER && pointer->type->base->kind == TYPE_VOID;
    return is_void ? ir_cast(arena, type_pointer(arena, &type_char), pointer) : pointer;
}

static Expr *pointer_arithmetic(Parser *parser, Op op, CXCursor pointer_cursor, CXCursor other)
{
    Arena *arena = parser->arena;
    Expr *pointer = parse_expr(parser, pointer_cursor), *right = parse_expr(parser, other);
    CXType pointee = pointee_of(pointer_cursor);

    if (!type_is_data_pointer(pointer->type))
        return NULL;
    if (right->type->kind == TYPE_POINTER) {
        Expr *stride = parse_flat_count(parser, pointee);
        Expr *distance = ir_binary(arena, op, steppable(arena, pointer), steppable(arena, right));
        return stride ? ir_binary(arena, OP_DIV, distance, stride) : NULL;
    }
    right = scaled(parser, right, pointee);
    return right ? ir_cast(arena, pointer->type,
                           ir_binary(arena, op, steppable(arena, pointer), right))
                 : NULL;
}

static Op binary_op(CXCursor cursor)
{
    static const Op ops[CXBinaryOperator_Comma + 1] = {
        [CXBinaryOperator_Mul] = OP_MUL,
        [CXBinaryOperator_MulAssign] = OP_MUL,
        [CXBinaryOperator_Div] = OP_DIV,
        [CXBinaryOperator_DivAssign] = OP_DIV,
        [CXBinaryOperator_Rem] = OP_REM,
        [CXBinaryOperator_RemAssign] = OP_REM,
        [CXBinaryOperator_Add] = OP_ADD,
        [CXBinaryOperator_AddAssign] = OP_ADD,
        [CXBinaryOperator_Sub] = OP_SUB,
        [CXBinaryOperator_SubAssign] = OP_SUB,
        [CXBinaryOperator_Shl] = OP_SHL,
        [CXBinaryOperator_ShlAssign] = OP_SHL,
        [CXBinaryOperator_Shr] = OP_SHR,
        [CXBinaryOperator_ShrAssign] = OP_SHR,
        [CXBinaryOperator_And] = OP_AND,
        [CXBinaryOperator_AndAssign] = OP_AND,
        [CXBinaryOperator_Xor] = OP_XOR,
        [CXBinaryOperator_XorAssign] = OP_XOR,
        [CXBinaryOperator_Or] = OP_OR,
        [CXBinaryOperator_OrAssign] = OP_OR,
        [CXBinaryOperator_LT] = OP_LT,
        [CXBinaryOperator_LE] = OP_LE,
        [CXBinaryOperator_GT] = OP_GT,
        [CXBinaryOperator_GE] = OP_GE,
        [CXBinaryOperator_EQ] = OP_EQ,
        [CXBinaryOperator_NE] = OP_NE,
        [CXBinaryOperator_LAnd] = OP_LOGICAL_AND,
        [CXBinaryOperator_LOr] = OP_LOGICAL_OR,
    };
    return ops[clang_getCursorBinaryOperatorKind(cursor)];
}

static Expr *binary(Parser *parser, CXCursor cursor, CXCursor first, CXCursor second)
{
    Arena *arena = parser->arena;
    Op op = binary_op(cursor);

    if ((op == OP_ADD || op == OP_SUB) && value_type(parser, first)->kind == TYPE_POINTER)
        return pointer_arithmetic(parser, op, first, second);
    if (op == OP_ADD && value_type(parser, second)->kind == TYPE_POINTER)
        return pointer_arithmetic(parser, op, second, first);
    if (op != OP_NONE) {
        Expr *left = arithmetic_operand(parser, first), *right = arithmetic_operand(parser, second);
        return type_is_scalar(left->type) && type_is_scalar(right->type)
                   ? ir_binary(arena, op, left, right)
                   : NULL;
    }
    Expr *left = parse_expr(parser, first), *right = parse_expr(parser, second);
    if (clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Comma)
        return ir_expr(arena, EXPR_COMMA, right->type, 2, (Expr *[]){left, right});
    return assignment(arena, OP_NONE, NULL, left, ir_cast(arena, left->type, right));
}

static Expr *conditional(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    const Type *type = value_type(parser, cursor);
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
        return ir_cast(parser->arena, value_type(parser, cursor), value);
    if (parser->function && words_contain("setjmp _setjmp sigsetjmp __sigsetjmp __builtin_setjmp "
                                          "vfork getcontext swapcontext",
                                          callee->name))
        parser->function->returns_twice = true;
    if (callee->params.count > 0 && callee->params.count != args->count)
        return parse_opaque(parser, cursor,
                            arena_printf(parser->arena, "the variadic call to '%s'", callee->name));
    /* Without a prototype, arguments arrive promoted. */
    for (size_t k = 0; k < callee->params.count; k++)
        args->at[k] = ir_cast(parser->arena, callee->params.at[k]->type, args->at[k]);
    Expr *call = ir_call(parser->arena, callee, args->count, args->at);
    call->type = value_type(parser, cursor);
    return call;
}

static Expr *call(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    ExprList args = {0};
    FOR_EACH (operand, *operands)
        PUSH(parser->scratch, args, parse_expr(parser, operand));
    if (args.at[0]->kind != EXPR_FUNCTION)
        return ir_expr(parser->arena, EXPR_CALL, value_type(parser, cursor), args.count, args.at);
    return direct_call(parser, cursor, args.at[0]->function,
                       &(ExprList){args.at + 1, args.count - 1, 0});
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
    Expr *expr = ir_expr(parser->arena, EXPR_BLOCK, value_type(parser, cursor), 0, NULL);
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
        return subscript(parser, &operands);
    case CXCursor_MemberRefExpr:
        return operands.count == 1 ? member(parser, cursor, last) : NULL;
    case CXCursor_UnaryOperator:
        return unary(parser, cursor, last);
    case CXCursor_BinaryOperator:
        return binary(parser, cursor, operands.at[0], last);
    case CXCursor_CompoundAssignOperator:
        return update(parser, binary_op(cursor), operands.at[0], arithmetic_operand(parser, last));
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
    if (clang_Type_getAlignOf(type) < clang_Type_getAlignOf(clang_getCanonicalType(type)))
        return true;
    for (CXCursor name = clang_getTypeDeclaration(type); name.kind == CXCursor_TypedefDecl;
         name = clang_getTypeDeclaration(clang_getTypedefDeclUnderlyingType(name)))
        if (cursor_has_attribute(parser, name, "may_alias"))
            return true;
    return false;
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
    if (parse_type(parser, type)->kind == TYPE_OPAQUE || is_punning_typedef(parser, type))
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
