/* Converts unary, binary and assignment operators. Clang has made most conversions explicit, but
 * does not say in what type a compound assignment computes. */
#include "Frontend/parser.h"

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
    bool was_real = inner.count == 1 && parse_type_of(parser, inner.at[0])->kind != TYPE_COMPLEX;
    return was_real ? as_written(operand) : operand;
}

/* The type to compute in. Later passes take it that signed arithmetic does not overflow. */
static const Type *computed_in(const Parser *parser, Op op, const Type *type)
{
    bool may_overflow =
        op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_NEG || op == OP_SHL;
    return parser->wraps && may_overflow && type->kind == TYPE_INT ? type_integer(type->size, false)
                                                                   : type;
}

static Expr *operation(Parser *parser, Op op, Expr *left, Expr *right)
{
    Arena *arena = parser->arena;
    const Type *type = left->type;
    const Type *via = !right || type_is_integer(right->type) ? computed_in(parser, op, type) : type;
    Expr *operand = ir_cast(arena, via, left);
    Expr *result = right ? ir_binary(arena, op, operand, right) : ir_unary(arena, op, operand);
    return via == type ? result : ir_cast(arena, type, result);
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

static Expr *update(Parser *parser, Op op, CXCursor target_cursor, Expr *value)
{
    Arena *arena = parser->arena;
    Expr *target = parse_expr(parser, target_cursor);
    const Type *type = target->type;

    if (!type_is_scalar(type) || !type_is_scalar(value->type))
        return NULL;
    if (type->kind == TYPE_POINTER) {
        value =
            type->base->size > 0 ? parse_scaled(parser, value, parse_pointee(target_cursor)) : NULL;
        return value ? assignment(arena, op, type, target, value) : NULL;
    }
    if (target->kind == EXPR_MEMBER && target->field->bits > 0 && target->field->bits < 32)
        type = &type_int;
    if (op == OP_SHL || op == OP_SHR)
        return assignment(arena, op, computed_in(parser, op, type_promoted(type)), target, value);
    const Type *via = computed_in(parser, op, type_common(type, value->type));
    bool stays_real = via->kind == TYPE_COMPLEX && value->type->kind != TYPE_COMPLEX;
    return assignment(arena, op, via, target, ir_cast(arena, stays_real ? via->base : via, value));
}

static Expr *step(Parser *parser, Op op, CXCursor target, ExprKind kind)
{
    Expr *expr = update(parser, op, target, ir_int(parser->arena, &type_int, 1));
    if (expr)
        expr->kind = kind;
    return expr;
}

Expr *parse_unary(Parser *parser, CXCursor cursor, CXCursor operand)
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
        return parse_address(parser, cursor, operand);
    case CXUnaryOperator_Deref:
        return parse_element(parser, operand, ir_long(parser->arena, 0));
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension:
        return parse_expr(parser, operand);
    default:
        return operation(parser, ops[kind], parse_expr(parser, operand), NULL);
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
    CXType pointee = parse_pointee(pointer_cursor);

    if (!type_is_data_pointer(pointer->type))
        return NULL;
    if (right->type->kind == TYPE_POINTER) {
        Expr *stride = parse_flat_count(parser, pointee);
        Expr *distance = ir_binary(arena, op, steppable(arena, pointer), steppable(arena, right));
        return stride ? ir_binary(arena, OP_DIV, distance, stride) : NULL;
    }
    right = parse_scaled(parser, right, pointee);
    return right ? ir_cast(arena, pointer->type,
                           ir_binary(arena, op, steppable(arena, pointer), right))
                 : NULL;
}

Expr *parse_binary(Parser *parser, CXCursor cursor, CXCursor first, CXCursor second)
{
    Arena *arena = parser->arena;
    Op op = binary_op(cursor);

    if ((op == OP_ADD || op == OP_SUB) && parse_type_of(parser, first)->kind == TYPE_POINTER)
        return pointer_arithmetic(parser, op, first, second);
    if (op == OP_ADD && parse_type_of(parser, second)->kind == TYPE_POINTER)
        return pointer_arithmetic(parser, op, second, first);
    if (op != OP_NONE) {
        Expr *left = arithmetic_operand(parser, first), *right = arithmetic_operand(parser, second);
        return type_is_scalar(left->type) && type_is_scalar(right->type)
                   ? operation(parser, op, left, right)
                   : NULL;
    }
    Expr *left = parse_expr(parser, first), *right = parse_expr(parser, second);
    if (clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Comma)
        return ir_expr(arena, EXPR_COMMA, right->type, 2, (Expr *[]){left, right});
    return assignment(arena, OP_NONE, NULL, left, ir_cast(arena, left->type, right));
}

Expr *parse_update(Parser *parser, CXCursor cursor, CXCursor target, CXCursor value)
{
    return update(parser, binary_op(cursor), target, arithmetic_operand(parser, value));
}
