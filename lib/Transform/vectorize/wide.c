/* Builds expressions on vectors as wide as the gang, and on masks. */
#include "Transform/vectorize/widen.h"

const Type *wide_type(const Widener *w, const Type *type)
{
    return type_vector(w->arena, shape_lane_type(type), w->lanes);
}

static const Type *mask_type(const Widener *w, int64_t width)
{
    return wide_type(w, type_integer(width, true));
}

int64_t wide_width(const Expr *vector)
{
    return vector->type->base->size;
}

Var *wide_bind(Widener *w, const char *name, Expr *value)
{
    Var *var = ir_temporary(w->arena, name, value->type);
    ir_append(w->arena, w->out, ir_decl(w->arena, var, value));
    return var;
}

Expr *wide_assemble(Widener *w, size_t count, Expr **scalars)
{
    const Type *type = wide_type(w, scalars[0]->type);
    for (size_t i = 0; i < count; i++)
        scalars[i] = ir_cast(w->arena, type->base, scalars[i]);
    return ir_expr(w->arena, EXPR_INIT, type, count, scalars);
}

Expr *wide_splat(Widener *w, Expr *scalar)
{
    if (structure_may_trap(scalar))
        scalar = ir_var(w->arena, wide_bind(w, "same", scalar));
    return wide_assemble(w, 1, &scalar);
}

static Expr *constant(Widener *w, const Type *vector_type, int64_t value)
{
    return wide_splat(w, ir_int(w->arena, vector_type->base, value));
}

Expr *wide_operation(Widener *w, Op op, Expr *left, Expr *right)
{
    const Type *type = ir_is_comparison(op) ? mask_type(w, wide_width(left)) : left->type;
    return ir_operation(w->arena, op, type, left, right);
}

Expr *wide_with_constant(Widener *w, Op op, Expr *vector, int64_t value)
{
    return wide_operation(w, op, vector, constant(w, vector->type, value));
}

Expr *wide_call(Widener *w, Function *function, const Type *type, size_t arity, Expr **args)
{
    Expr *expr = ir_call(w->arena, function, arity, args);
    expr->type = type;
    return expr;
}

Expr *wide_as(Widener *w, const Type *type, Expr *vector)
{
    return type_equal(type, vector->type) ? vector
                                          : wide_call(w, &wide_reinterpret, type, 1, &vector);
}

Expr *wide_as_integers(Widener *w, Expr *vector)
{
    return wide_as(w, mask_type(w, wide_width(vector)), vector);
}

Expr *wide_resized(Widener *w, Expr *mask, int64_t width)
{
    return ir_cast(w->arena, mask_type(w, width), mask);
}

Expr *wide_choose(Widener *w, Expr *mask, Expr *yes, Expr *no)
{
    return ir_expr(w->arena, EXPR_SELECT, yes->type, 3,
                   (Expr *[]){wide_resized(w, mask, wide_width(yes)), yes, no});
}

Expr *wide_not(Widener *w, Expr *mask)
{
    return wide_operation(w, OP_COMPLEMENT, mask, NULL);
}

Expr *wide_active(Widener *w, Expr *mask)
{
    if (!w->mask)
        return mask;
    return wide_operation(w, OP_AND, wide_resized(w, ir_var(w->arena, w->mask), wide_width(mask)),
                          mask);
}

Expr *wide_has_any(Widener *w, Expr *mask)
{
    return IR_CALL(w->arena, &wide_any, mask);
}

Expr *wide_blend(Widener *w, Expr *fresh, Expr *old)
{
    return w->mask ? wide_choose(w, ir_var(w->arena, w->mask), fresh, old) : fresh;
}
