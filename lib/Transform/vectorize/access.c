/* Widens loads and stores. An idle lane never touches the program's memory. */
#include "Transform/vectorize/widen.h"

typedef struct VectorAccess {
    Expr *lvalue;  /* the same, as simple as it gets */
    Expr *pointer; /* to lane 0's element if a vector instruction can be used, or NULL */
    Expr *stride;
    bool is_own; /* no other code uses the elements of idle lanes */
} VectorAccess;

/* Hardware does not foresee many short streams. As the lanes move along their rows, the low bits of
 * the address pick each row of the next gang in turn. */
static void prefetch(Widener *w, const Expr *pointer, const Expr *stride)
{
    Arena *arena = w->arena;
    Expr *address = ir_cast(arena, &type_ulong, ir_clone_expr(arena, pointer));
    Expr *position = ir_binary(arena, OP_DIV, address, ir_long(arena, pointer->type->base->size));
    Expr *row =
        ir_binary(arena, OP_ADD, ir_binary(arena, OP_REM, position, ir_long(arena, w->lanes)),
                  ir_long(arena, w->lanes));
    Expr *ahead = ir_binary(
        arena, OP_ADD, ir_clone_expr(arena, pointer),
        ir_binary(arena, OP_MUL, ir_cast(arena, &type_long, row), ir_clone_expr(arena, stride)));

    ir_append(
        arena, w->out,
        ir_eval(arena,
                IR_CALL(arena, ir_builtin(arena, "__builtin_prefetch", BUILTIN_PURE, &type_void),
                        ahead, ir_int(arena, &type_int, 0), ir_int(arena, &type_int, 2))));
}

static VectorAccess plan_access(Widener *w, Expr *lvalue, bool stores)
{
    Arena *arena = w->arena;
    Shape shape = shape_of_address(w->gang, lvalue);
    Poly stride = poly_add(arena, (Poly){0}, 1, shape.stride);
    VectorAccess access = {.lvalue = lvalue};

    if (shape.varies || (lvalue->kind == EXPR_MEMBER && lvalue->field->bits >= 0))
        return access;
    FOR_EACH (term, stride) {
        if (term.coefficient % lvalue->type->size != 0)
            return access;
        term_at->coefficient /= lvalue->type->size;
    }
    Expr *pointer = ir_address(arena, lanes_first(w, lvalue));
    if (lvalue->kind != EXPR_INDEX || !ir_root_var(lvalue) || lvalue->arg[0]->kind != EXPR_VAR ||
        !ir_equal(lvalue->arg[1], ir_var(arena, w->gang->lane)))
        pointer = ir_var(arena, wide_bind(w, "at", pointer));
    access.stride = poly_expr(arena, stride);
    access.is_own = arrays_is_interleaved(w->gang, lvalue);
    if (access.stride->kind == EXPR_INT &&
        x86_can_access(w->gang->isa, lvalue->type, access.stride->integer, stores,
                       w->mask && !access.is_own))
        access.pointer = ir_clone_expr(arena, pointer);
    if (!access.pointer && w->streams)
        prefetch(w, pointer, access.stride);
    access.lvalue = ir_index(arena, pointer,
                             ir_binary(arena, OP_MUL, ir_var(arena, w->gang->lane),
                                       ir_clone_expr(arena, access.stride)));
    return access;
}

static Expr *active_lanes(Widener *w, const Type *vector_type)
{
    return w->mask ? wide_resized(w, ir_var(w->arena, w->mask), vector_type->base->size) : NULL;
}

/* If only wrap-around in 32 bits could keep the address of `lvalue` from being linear, a test that
 * there is none within this gang. */
static Expr *wrap_test(Widener *w, Expr *lvalue)
{
    Arena *arena = w->arena;
    Gang *gang = w->gang;
    ExprList narrow = {0};
    Expr *test = NULL;

    if (gang->unwrapped)
        return NULL;
    gang->unwrapped = &narrow;
    bool is_linear = !shape_of_address(gang, lvalue).varies;
    for (size_t i = 0, count = narrow.count; is_linear && i < count; i++) {
        Expr *span = ir_binary(arena, OP_MUL, poly_expr(arena, shape_of(gang, narrow.at[i]).stride),
                               ir_long(arena, w->lanes - 1));
        Expr *last = ir_binary(arena, OP_ADD,
                               ir_cast(arena, &type_long, lanes_first(w, narrow.at[i])), span);
        Expr *fits = ir_binary(
            arena, OP_EQ, ir_cast(arena, narrow.at[i]->type, ir_clone_expr(arena, last)), last);
        test = test ? ir_binary(arena, OP_LOGICAL_AND, test, fits) : fits;
    }
    gang->unwrapped = NULL;
    return test;
}

Expr *widen_load(Widener *w, Expr *lvalue)
{
    Expr *test = wrap_test(w, lvalue);
    if (test) {
        Var *result = widen_temporary(w, "element", lvalue->type, NULL);
        widen_unwrapped(w, test, ir_set(w->arena, result, lvalue));
        return widen_value(w, ir_var(w->arena, result));
    }
    VectorAccess access = plan_access(w, lvalue, false);
    const Type *type = wide_type(w, lvalue->type);

    if (!access.pointer)
        return lanes_assemble(w, access.lvalue);
    Expr *mask = access.is_own ? NULL : active_lanes(w, type);
    return wide_call(w, &wide_load, type, mask ? 3 : 2,
                     (Expr *[]){access.pointer, access.stride, mask});
}

static void scatter(Widener *w, Expr *target, Expr *value)
{
    Arena *arena = w->arena;

    value = shape_lane_type(value->type) && shape_of(w->gang, value).varies
                ? lanes_held(w, value)
                : lanes_staged(w, value);
    target = lanes_staged(w, target);
    if (w->mask || w->is_cold || !shape_lane_type(value->type) || structure_may_trap(value)) {
        w->crawls |= w->mask && !w->is_cold;
        widen_serially(w, ir_assign(arena, target, value));
        return;
    }
    for (int64_t lane = 0; lane < w->lanes; lane++) {
        Expr *number = ir_long(arena, lane);
        ir_append(arena, w->out,
                  ir_assign(arena, widen_lane(w, target, number), widen_lane(w, value, number)));
    }
}

void widen_store(Widener *w, Expr *target, Expr *value)
{
    VectorAccess access = {.lvalue = target};
    bool has_vector_form = shape_lane_type(target->type) && ir_is_memory(target);
    Expr *test = has_vector_form ? wrap_test(w, target) : NULL;

    if (test) {
        widen_unwrapped(w, test, ir_assign(w->arena, target, lanes_held(w, value)));
        return;
    }
    if (has_vector_form)
        access = plan_access(w, target, true);
    if (!access.pointer) {
        scatter(w, access.lvalue, value);
        return;
    }
    /* The store truncates by itself. */
    if (value->kind == EXPR_CAST && value->type->kind == TYPE_INT &&
        value->type->size < type_int.size && type_equal(value->arg[0]->type, &type_int))
        value = value->arg[0];
    Expr *vector = widen_value(w, value);
    if (access.is_own && w->mask)
        vector = wide_blend(w, vector, widen_load(w, target));
    Expr *mask = access.is_own ? NULL : active_lanes(w, vector->type);
    ir_append(
        w->arena, w->out,
        ir_eval(w->arena, wide_call(w, &wide_store, &type_void, mask ? 4 : 3,
                                    (Expr *[]){access.pointer, access.stride, vector, mask})));
}
