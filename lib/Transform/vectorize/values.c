/* Widens arithmetic and truth values. An idle lane may compute anything. */
#include "Transform/vectorize/widen.h"

/* The arithmetic is unsigned, as idle lanes may overflow. */
static Expr *ramp(Widener *w, Expr *expr, Shape shape)
{
    Arena *arena = w->arena;
    const Type *type = type_integer(expr->type->size, false);
    Expr *steps = lanes_each(w, ir_cast(arena, type, ir_var(arena, w->gang->lane)));
    Expr *stride = ir_cast(arena, type, poly_expr(arena, shape.stride));

    for (size_t i = 0; i < steps->arity; i++)
        steps->arg[i] = ir_int(arena, type, (int64_t)i);
    if (!ir_is_int(stride, 1))
        steps = wide_operation(w, OP_MUL, steps, wide_splat(w, stride));
    Expr *start = wide_splat(w, ir_cast(arena, type, lanes_first(w, expr)));
    return wide_as(w, wide_type(w, expr->type), wide_operation(w, OP_ADD, start, steps));
}

static bool is_truth_value(const Expr *expr)
{
    return ir_is_comparison(expr->op) || expr->op == OP_NOT || expr->op == OP_LOGICAL_AND ||
           expr->op == OP_LOGICAL_OR ||
           (expr->type->kind == TYPE_BOOL && (expr->kind == EXPR_VAR || expr->kind == EXPR_CAST));
}

Expr *widen_truth(Widener *w, Expr *expr, int64_t width)
{
    Arena *arena = w->arena;
    const Type *element = type_integer(width, true);

    if (shape_is_uniform(shape_of(w->gang, expr)))
        return wide_splat(w, ir_select(arena, ir_clone_expr(arena, expr),
                                       ir_int(arena, element, -1), ir_int(arena, element, 0)));
    if (!shape_lane_type(expr->type) || (is_truth_value(expr) && !lanes_hold_operands(expr))) {
        Expr *number = ir_cast(arena, &type_int, ir_cast(arena, &type_bool, expr));
        return wide_resized(w, wide_with_constant(w, OP_NE, lanes_assemble(w, number), 0), width);
    }
    if (expr->kind == EXPR_VAR && expr->type->kind == TYPE_BOOL)
        return wide_resized(w, ir_var(arena, widen_vector_of(w, expr->var)), width);
    if (expr->kind == EXPR_CAST &&
        (expr->type->kind == TYPE_BOOL || ir_widens(expr->arg[0]->type, expr->type)))
        return widen_truth(w, expr->arg[0], width);
    if (expr->op == OP_NOT)
        return wide_not(w, widen_truth(w, expr->arg[0], width));
    if (expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR) {
        Expr *left = widen_truth(w, expr->arg[0], width);
        w->speculates = true;
        return wide_operation(w, expr->op == OP_LOGICAL_AND ? OP_AND : OP_OR, left,
                              widen_truth(w, expr->arg[1], width));
    }
    if (!ir_is_comparison(expr->op))
        return wide_resized(w, wide_with_constant(w, OP_NE, widen_value(w, expr), 0), width);
    Expr *left = widen_value(w, expr->arg[0]);
    return wide_resized(w, wide_operation(w, expr->op, left, widen_value(w, expr->arg[1])), width);
}

static Expr *conversion(Widener *w, const Type *type, Expr *vector)
{
    int64_t spare_bits = 8 * (type_int.size - type->size);

    vector = ir_cast(w->arena, wide_type(w, type), vector);
    if (spare_bits <= 0)
        return vector;
    if (!type->is_signed)
        return wide_with_constant(w, OP_AND, vector, UINT32_MAX >> spare_bits);
    return wide_with_constant(w, OP_SHR, wide_with_constant(w, OP_SHL, vector, spare_bits),
                              spare_bits);
}

/* Which of OP_MIN and OP_MAX `select` is, of its two arms in order; or OP_NONE. */
static Op extremum_of(const Expr *select)
{
    const Expr *test = select->arg[0];
    bool is_strict = test->op == OP_LT || test->op == OP_GT;
    bool is_less = test->op == OP_LT || test->op == OP_LE;

    if (test->op < OP_LT || test->op > OP_GE || (!is_strict && select->type->kind == TYPE_FLOAT))
        return OP_NONE;
    for (size_t side = 0; side < 2; side++)
        if (ir_equal(test->arg[side], select->arg[1]) &&
            ir_equal(test->arg[1 - side], select->arg[2]))
            return is_less == (side == 0) ? OP_MIN : OP_MAX;
    return OP_NONE;
}

static Expr *selection(Widener *w, Expr *expr)
{
    Expr *yes = widen_value(w, expr->arg[1]), *no = widen_value(w, expr->arg[2]);
    Op op = extremum_of(expr);

    if (op != OP_NONE)
        return wide_operation(w, op, yes, no);
    w->speculates = true;
    return wide_choose(w, widen_truth(w, expr->arg[0], wide_width(yes)), yes, no);
}

/* No instruction divides integers, but a quotient of 32-bit integers survives a trip through
 * doubles: unless it is whole, it is at least 2^-32 of itself away from that. A zero divisor gets
 * the real instruction, and so its signal. */
static Expr *division(Widener *w, Expr *expr)
{
    Arena *arena = w->arena;

    if (expr->type->size > type_int.size || !w->gang->licence->speculate_fenv)
        return lanes_assemble(w, expr);
    Expr *left = lanes_held(w, expr->arg[0]), *right = lanes_held(w, expr->arg[1]);
    Expr *quotient = ir_cast(arena, expr->type,
                             ir_binary(arena, OP_DIV, ir_cast(arena, &type_double, left), right));
    if (expr->op == OP_REM)
        quotient = ir_binary(arena, OP_SUB, left, ir_binary(arena, OP_MUL, quotient, right));
    Expr *result =
        ir_var(arena, widen_temporary(w, "result", expr->type, widen_value(w, quotient)));
    widen_serially_if(w, wide_with_constant(w, OP_EQ, widen_value(w, right), 0),
                      ir_assign(arena, result, ir_binary(arena, expr->op, left, right)),
                      FREQUENCY_RARE / 10);
    return widen_value(w, result);
}

static Expr *binary(Widener *w, Expr *expr)
{
    if (expr->arg[0]->type->kind == TYPE_POINTER || expr->op == OP_FLOOR_DIV)
        return lanes_assemble(w, expr);
    if ((expr->op == OP_DIV || expr->op == OP_REM) && type_is_integer(expr->type) &&
        (expr->arg[1]->kind != EXPR_INT || expr->arg[1]->integer < 1))
        return division(w, expr);
    Expr *left = widen_value(w, expr->arg[0]);
    return wide_operation(w, expr->op, left,
                          ir_cast(w->arena, left->type, widen_value(w, expr->arg[1])));
}

Expr *widen_for_variable(Widener *w, Expr *expr)
{
    return expr->type->kind == TYPE_BOOL ? widen_truth(w, expr, w->gang->width)
                                         : widen_value(w, expr);
}

Expr *widen_value(Widener *w, Expr *expr)
{
    Shape shape = shape_of(w->gang, expr);

    if (shape_is_uniform(shape))
        return wide_splat(w, ir_clone_expr(w->arena, expr));
    if (!shape.varies)
        return ramp(w, expr, shape);
    if (ir_is_memory(expr))
        return widen_load(w, expr);
    if (!lanes_hold_operands(expr))
        return lanes_assemble(w, expr);
    if (is_truth_value(expr))
        return wide_with_constant(w, OP_AND, widen_truth(w, expr, type_int.size), 1);
    switch (expr->kind) {
    case EXPR_VAR:
        return ir_var(w->arena, widen_vector_of(w, expr->var));
    case EXPR_CAST:
        return conversion(w, expr->type, widen_value(w, expr->arg[0]));
    case EXPR_UNARY:
        return expr->op == OP_NEG || expr->op == OP_COMPLEMENT
                   ? wide_operation(w, expr->op, widen_value(w, expr->arg[0]), NULL)
                   : lanes_assemble(w, expr);
    case EXPR_BINARY:
        return binary(w, expr);
    case EXPR_SELECT:
        return selection(w, expr);
    case EXPR_CALL:
        return widen_call(w, expr);
    default:
        return lanes_assemble(w, expr);
    }
}
