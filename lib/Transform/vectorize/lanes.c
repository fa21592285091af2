/* Whatever has no vector form is assembled from scalar code for each lane. */
#include "Transform/vectorize/widen.h"

typedef struct Lane {
    Widener *w;
    const Expr *number;
} Lane;

static Expr *lane_of_var(Expr *expr, void *data)
{
    const Lane *lane = data;
    Arena *arena = lane->w->arena;

    if (!ir_is_scalar_var(expr))
        return expr;
    Shape shape = shape_of_var(lane->w->gang, expr->var);
    Expr *number = ir_clone_expr(arena, lane->number);
    if (expr->var == lane->w->gang->lane)
        return number;
    if (shape.varies)
        return ir_cast(arena, expr->type,
                       ir_index(arena, ir_var(arena, widen_vector_of(lane->w, expr->var)), number));
    if (shape_is_uniform(shape) || ir_is_int(number, 0))
        return expr;
    const Type *wide =
        expr->type->kind == TYPE_POINTER ? type_pointer(arena, &type_char) : &type_long;
    Expr *distance = ir_binary(arena, OP_MUL, number, poly_expr(arena, shape.stride));
    return ir_cast(arena, expr->type,
                   ir_binary(arena, OP_ADD, ir_cast(arena, wide, expr), distance));
}

Expr *widen_lane(Widener *w, const Expr *expr, const Expr *lane)
{
    return ir_rewrite_expr(ir_clone_expr(w->arena, expr), lane_of_var, &(Lane){w, lane});
}

Expr *lanes_first(Widener *w, const Expr *expr)
{
    return widen_lane(w, expr, ir_long(w->arena, 0));
}

Expr *lanes_each(Widener *w, const Expr *expr)
{
    Expr **scalars = (Expr **)arena_alloc(w->arena, (size_t)w->lanes * sizeof(Expr *));
    for (int64_t lane = 0; lane < w->lanes; lane++)
        scalars[lane] = widen_lane(w, expr, ir_long(w->arena, lane));
    return wide_assemble(w, (size_t)w->lanes, scalars);
}

bool lanes_hold_operands(const Expr *expr)
{
    for (size_t i = 0; i < expr->arity; i++)
        if (!shape_lane_type(expr->arg[i]->type))
            return false;
    return true;
}

Expr *lanes_held(Widener *w, Expr *expr)
{
    if (expr->kind == EXPR_VAR && shape_of_var(w->gang, expr->var).varies)
        return ir_clone_expr(w->arena, expr);
    return ir_var(w->arena, widen_temporary(w, "operand", expr->type, widen_for_variable(w, expr)));
}

Expr *lanes_staged(Widener *w, Expr *expr)
{
    Expr *copy = ir_expr(w->arena, expr->kind, expr->type, expr->arity, expr->arg);
    Expr **args = copy->arg;

    *copy = *expr;
    copy->arg = args;
    for (size_t i = 0; i < expr->arity; i++) {
        Expr *operand = expr->arg[i];
        bool computes = operand->kind >= EXPR_UNARY && operand->type->kind != TYPE_POINTER &&
                        shape_lane_type(operand->type) && lanes_hold_operands(operand);
        args[i] = computes && shape_of(w->gang, operand).varies ? lanes_held(w, operand)
                                                                : lanes_staged(w, operand);
    }
    return copy;
}

Expr *lanes_assemble(Widener *w, Expr *expr)
{
    Expr *scalar = lanes_staged(w, expr);

    if (expr->kind != EXPR_CALL && !w->is_cold && (!w->mask || !structure_may_trap(scalar)))
        return lanes_each(w, scalar);
    Var *result = widen_temporary(w, "result", expr->type, NULL);
    w->crawls |= expr->kind != EXPR_CALL && !w->is_cold;
    widen_serially(w, ir_set(w->arena, result, scalar));
    return widen_value(w, ir_var(w->arena, result));
}
