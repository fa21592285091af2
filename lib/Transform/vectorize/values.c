/* Widens expressions. Whatever has no vector form is assembled from scalar code for each lane. An
 * idle lane may compute anything, but never touches the program's memory. */
#include "Transform/vectorize/widen.h"

#include <string.h>

const Type *wide_type(const Widener *w, const Type *type)
{
    return type_vector(w->arena, shape_lane_type(type), w->lanes);
}

static const Type *mask_type(const Widener *w, int64_t width)
{
    return wide_type(w, type_integer(width, true));
}

static int64_t width_of(const Expr *vector)
{
    return vector->type->base->size;
}

Var *wide_bind(Widener *w, const char *name, Expr *value)
{
    Var *var = ir_temporary(w->arena, name, value->type);
    ir_append(w->arena, w->out, ir_decl(w->arena, var, value));
    return var;
}

static Expr *assemble(Widener *w, size_t count, Expr **scalars)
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
    return assemble(w, 1, &scalar);
}

static Expr *constant(Widener *w, const Type *vector_type, int64_t value)
{
    return wide_splat(w, ir_int(w->arena, vector_type->base, value));
}

static Expr *operation(Widener *w, Op op, Expr *left, Expr *right)
{
    const Type *type = ir_is_comparison(op) ? mask_type(w, width_of(left)) : left->type;
    return ir_operation(w->arena, op, type, left, right);
}

static Expr *with_constant(Widener *w, Op op, Expr *vector, int64_t value)
{
    return operation(w, op, vector, constant(w, vector->type, value));
}

static Expr *call(Widener *w, Function *function, const Type *type, size_t arity, Expr **args)
{
    Expr *expr = ir_call(w->arena, function, arity, args);
    expr->type = type;
    return expr;
}

static Expr *reinterpret(Widener *w, const Type *type, Expr *vector)
{
    return type_equal(type, vector->type) ? vector : call(w, &wide_reinterpret, type, 1, &vector);
}

static Expr *bits_of(Widener *w, Expr *vector)
{
    return reinterpret(w, mask_type(w, width_of(vector)), vector);
}

static Expr *resized(Widener *w, Expr *mask, int64_t width)
{
    return ir_cast(w->arena, mask_type(w, width), mask);
}

static Expr *choose(Widener *w, Expr *mask, Expr *yes, Expr *no)
{
    return ir_expr(w->arena, EXPR_SELECT, yes->type, 3,
                   (Expr *[]){resized(w, mask, width_of(yes)), yes, no});
}

Expr *wide_not(Widener *w, Expr *mask)
{
    return operation(w, OP_COMPLEMENT, mask, NULL);
}

Expr *wide_active(Widener *w, Expr *mask)
{
    if (!w->mask)
        return mask;
    return operation(w, OP_AND, resized(w, ir_var(w->arena, w->mask), width_of(mask)), mask);
}

Expr *wide_has_any(Widener *w, Expr *mask)
{
    return IR_CALL(w->arena, &wide_any, mask);
}

Expr *wide_blend(Widener *w, Expr *fresh, Expr *old)
{
    return w->mask ? choose(w, ir_var(w->arena, w->mask), fresh, old) : fresh;
}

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

static Expr *first_lane(Widener *w, const Expr *expr)
{
    return widen_lane(w, expr, ir_long(w->arena, 0));
}

static Expr *each_lane(Widener *w, const Expr *expr)
{
    Expr **scalars = (Expr **)arena_alloc(w->arena, (size_t)w->lanes * sizeof(Expr *));
    for (int64_t lane = 0; lane < w->lanes; lane++)
        scalars[lane] = widen_lane(w, expr, ir_long(w->arena, lane));
    return assemble(w, (size_t)w->lanes, scalars);
}

/* The arithmetic is unsigned, as idle lanes may overflow. */
static Expr *ramp(Widener *w, Expr *expr, Shape shape)
{
    Arena *arena = w->arena;
    const Type *type = type_integer(expr->type->size, false);
    Expr *steps = each_lane(w, ir_cast(arena, type, ir_var(arena, w->gang->lane)));
    Expr *stride = ir_cast(arena, type, poly_expr(arena, shape.stride));

    for (size_t i = 0; i < steps->arity; i++)
        steps->arg[i] = ir_int(arena, type, (int64_t)i);
    if (!ir_is_int(stride, 1))
        steps = operation(w, OP_MUL, steps, wide_splat(w, stride));
    Expr *start = wide_splat(w, ir_cast(arena, type, first_lane(w, expr)));
    return reinterpret(w, wide_type(w, expr->type), operation(w, OP_ADD, start, steps));
}

static bool has_vector_operands(const Expr *expr)
{
    for (size_t i = 0; i < expr->arity; i++)
        if (!shape_lane_type(expr->arg[i]->type))
            return false;
    return true;
}

Expr *widen_for_variable(Widener *w, Expr *expr)
{
    return expr->type->kind == TYPE_BOOL ? widen_truth(w, expr, w->gang->width)
                                         : widen_value(w, expr);
}

static Expr *held(Widener *w, Expr *expr)
{
    if (expr->kind == EXPR_VAR && shape_of_var(w->gang, expr->var).varies)
        return ir_clone_expr(w->arena, expr);
    return ir_var(w->arena, widen_temporary(w, "operand", expr->type, widen_for_variable(w, expr)));
}

/* A copy of `expr` in which the arithmetic that its operands do has been done in vectors. */
static Expr *staged(Widener *w, Expr *expr)
{
    Expr *copy = ir_expr(w->arena, expr->kind, expr->type, expr->arity, expr->arg);
    Expr **args = copy->arg;

    *copy = *expr;
    copy->arg = args;
    for (size_t i = 0; i < expr->arity; i++) {
        Expr *operand = expr->arg[i];
        bool computes = operand->kind >= EXPR_UNARY && operand->type->kind != TYPE_POINTER &&
                        shape_lane_type(operand->type) && has_vector_operands(operand);
        args[i] =
            computes && shape_of(w->gang, operand).varies ? held(w, operand) : staged(w, operand);
    }
    return copy;
}

static Expr *by_lanes(Widener *w, Expr *expr)
{
    Expr *scalar = staged(w, expr);

    if (expr->kind != EXPR_CALL && !w->is_cold && (!w->mask || !structure_may_trap(scalar)))
        return each_lane(w, scalar);
    Var *result = widen_temporary(w, "result", expr->type, NULL);
    w->crawls |= expr->kind != EXPR_CALL && !w->is_cold;
    widen_serially(w, ir_set(w->arena, result, scalar));
    return widen_value(w, ir_var(w->arena, result));
}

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
    Expr *pointer = ir_address(arena, first_lane(w, lvalue));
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
    return w->mask ? resized(w, ir_var(w->arena, w->mask), vector_type->base->size) : NULL;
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
        Expr *last =
            ir_binary(arena, OP_ADD, ir_cast(arena, &type_long, first_lane(w, narrow.at[i])), span);
        Expr *fits = ir_binary(
            arena, OP_EQ, ir_cast(arena, narrow.at[i]->type, ir_clone_expr(arena, last)), last);
        test = test ? ir_binary(arena, OP_LOGICAL_AND, test, fits) : fits;
    }
    gang->unwrapped = NULL;
    return test;
}

static Expr *load(Widener *w, Expr *lvalue)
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
        return by_lanes(w, access.lvalue);
    Expr *mask = access.is_own ? NULL : active_lanes(w, type);
    return call(w, &wide_load, type, mask ? 3 : 2, (Expr *[]){access.pointer, access.stride, mask});
}

static void scatter(Widener *w, Expr *target, Expr *value)
{
    Arena *arena = w->arena;

    value = shape_lane_type(value->type) && shape_of(w->gang, value).varies ? held(w, value)
                                                                            : staged(w, value);
    target = staged(w, target);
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
        widen_unwrapped(w, test, ir_assign(w->arena, target, held(w, value)));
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
        vector = wide_blend(w, vector, load(w, target));
    Expr *mask = access.is_own ? NULL : active_lanes(w, vector->type);
    ir_append(w->arena, w->out,
              ir_eval(w->arena, call(w, &wide_store, &type_void, mask ? 4 : 3,
                                     (Expr *[]){access.pointer, access.stride, vector, mask})));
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
    if (!shape_lane_type(expr->type) || (is_truth_value(expr) && !has_vector_operands(expr))) {
        Expr *number = ir_cast(arena, &type_int, ir_cast(arena, &type_bool, expr));
        return resized(w, with_constant(w, OP_NE, by_lanes(w, number), 0), width);
    }
    if (expr->kind == EXPR_VAR && expr->type->kind == TYPE_BOOL)
        return resized(w, ir_var(arena, widen_vector_of(w, expr->var)), width);
    if (expr->kind == EXPR_CAST &&
        (expr->type->kind == TYPE_BOOL || ir_widens(expr->arg[0]->type, expr->type)))
        return widen_truth(w, expr->arg[0], width);
    if (expr->op == OP_NOT)
        return wide_not(w, widen_truth(w, expr->arg[0], width));
    if (expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR) {
        Expr *left = widen_truth(w, expr->arg[0], width);
        w->speculates = true;
        return operation(w, expr->op == OP_LOGICAL_AND ? OP_AND : OP_OR, left,
                         widen_truth(w, expr->arg[1], width));
    }
    if (!ir_is_comparison(expr->op))
        return resized(w, with_constant(w, OP_NE, widen_value(w, expr), 0), width);
    Expr *left = widen_value(w, expr->arg[0]);
    return resized(w, operation(w, expr->op, left, widen_value(w, expr->arg[1])), width);
}

static Expr *conversion(Widener *w, const Type *type, Expr *vector)
{
    int64_t spare_bits = 8 * (type_int.size - type->size);

    vector = ir_cast(w->arena, wide_type(w, type), vector);
    if (spare_bits <= 0)
        return vector;
    if (!type->is_signed)
        return with_constant(w, OP_AND, vector, UINT32_MAX >> spare_bits);
    return with_constant(w, OP_SHR, with_constant(w, OP_SHL, vector, spare_bits), spare_bits);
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
        return operation(w, op, yes, no);
    w->speculates = true;
    return choose(w, widen_truth(w, expr->arg[0], width_of(yes)), yes, no);
}

/* No instruction divides integers, but a quotient of 32-bit integers survives a trip through
 * doubles: unless it is whole, it is at least 2^-32 of itself away from that. A zero divisor gets
 * the real instruction, and so its signal. */
static Expr *division(Widener *w, Expr *expr)
{
    Arena *arena = w->arena;

    if (expr->type->size > type_int.size || !w->gang->licence->speculate_fenv)
        return by_lanes(w, expr);
    Expr *left = held(w, expr->arg[0]), *right = held(w, expr->arg[1]);
    Expr *quotient = ir_cast(arena, expr->type,
                             ir_binary(arena, OP_DIV, ir_cast(arena, &type_double, left), right));
    if (expr->op == OP_REM)
        quotient = ir_binary(arena, OP_SUB, left, ir_binary(arena, OP_MUL, quotient, right));
    Expr *result =
        ir_var(arena, widen_temporary(w, "result", expr->type, widen_value(w, quotient)));
    widen_serially_if(w, with_constant(w, OP_EQ, widen_value(w, right), 0),
                      ir_assign(arena, result, ir_binary(arena, expr->op, left, right)),
                      FREQUENCY_RARE / 10);
    return widen_value(w, result);
}

static Expr *binary(Widener *w, Expr *expr)
{
    if (expr->arg[0]->type->kind == TYPE_POINTER || expr->op == OP_FLOOR_DIV)
        return by_lanes(w, expr);
    if ((expr->op == OP_DIV || expr->op == OP_REM) && type_is_integer(expr->type) &&
        (expr->arg[1]->kind != EXPR_INT || expr->arg[1]->integer < 1))
        return division(w, expr);
    Expr *left = widen_value(w, expr->arg[0]);
    return operation(w, expr->op, left,
                     ir_cast(w->arena, left->type, widen_value(w, expr->arg[1])));
}

/* Whether `expr` calls the function `name`, or its float twin. */
static bool calls(const Expr *expr, const char *name)
{
    const char *called = expr->function->name;
    if (!g_str_has_prefix(called, "__builtin_"))
        return false;
    called += strlen("__builtin_");
    return g_str_has_prefix(called, name) &&
           (called[strlen(name)] == '\0' || g_str_equal(called + strlen(name), "f"));
}

static Expr *sign_bits(Widener *w, Expr *vector, bool keeps_sign)
{
    int64_t sign = width_of(vector) == 8 ? INT64_MIN : INT32_MIN;
    return with_constant(w, OP_AND, bits_of(w, vector), keeps_sign ? sign : ~sign);
}

/* The instruction gives the value, but the library decides the odd cases: errno for a square root
 * that is NaN, and fmin and fmax where the order of the operands matters. */
static Expr *checked_call(Widener *w, Expr *expr)
{
    Arena *arena = w->arena;
    Expr *scalar = ir_call(arena, expr->function, expr->arity, expr->arg), *vector, *check;

    for (size_t i = 0; i < expr->arity; i++)
        scalar->arg[i] = held(w, expr->arg[i]);
    Expr *a = widen_value(w, scalar->arg[0]), *b = widen_value(w, scalar->arg[expr->arity - 1]);
    Op op = calls(expr, "fmin") ? OP_MIN : OP_MAX;
    vector = expr->arity == 1 ? call(w, expr->function, a->type, 1, &a) : operation(w, op, a, b);
    Expr *result = ir_var(arena, widen_temporary(w, "result", expr->type, vector));
    if (expr->arity == 1)
        check = operation(w, OP_NE, widen_value(w, result), widen_value(w, result));
    else
        check = operation(w, OP_NE, bits_of(w, widen_value(w, result)),
                          bits_of(w, operation(w, op, b, a)));
    w->speculates |= expr->arity == 2;
    widen_serially_if(w, check, ir_assign(arena, result, scalar), FREQUENCY_RARE / 10);
    return widen_value(w, result);
}

static bool is_two(const Expr *expr)
{
    while (expr->kind == EXPR_CAST)
        expr = expr->arg[0];
    return expr->kind == EXPR_FLOAT ? g_ascii_strtod(expr->text, NULL) == 2 : ir_is_int(expr, 2);
}

static Expr *function_call(Widener *w, Expr *expr)
{
    if (calls(expr, "fmin") || calls(expr, "fmax") ||
        (calls(expr, "sqrt") && !w->gang->licence->reorder_errno))
        return checked_call(w, expr);
    if (x86_has_instruction(expr->function)) {
        Expr *operand = widen_value(w, expr->arg[0]);
        return call(w, expr->function, operand->type, 1, &operand);
    }
    if (calls(expr, "fabs") || calls(expr, "copysign")) {
        Expr *bits = sign_bits(w, widen_value(w, expr->arg[0]), false);
        if (expr->arity == 2)
            bits = operation(w, OP_OR, bits, sign_bits(w, widen_value(w, expr->arg[1]), true));
        return reinterpret(w, wide_type(w, expr->type), bits);
    }
    bool is_abs = calls(expr, "abs") || calls(expr, "labs") || calls(expr, "llabs");
    if (!is_abs && !(calls(expr, "pow") && is_two(expr->arg[1])))
        return by_lanes(w, expr);
    /* Compilers turn pow(x, 2) into x * x too. */
    Expr *x = widen_value(w, held(w, expr->arg[0]));
    return is_abs ? operation(w, OP_MAX, x, operation(w, OP_NEG, x, NULL))
                  : operation(w, OP_MUL, x, x);
}

Expr *widen_value(Widener *w, Expr *expr)
{
    Shape shape = shape_of(w->gang, expr);

    if (shape_is_uniform(shape))
        return wide_splat(w, ir_clone_expr(w->arena, expr));
    if (!shape.varies)
        return ramp(w, expr, shape);
    if (ir_is_memory(expr))
        return load(w, expr);
    if (!has_vector_operands(expr))
        return by_lanes(w, expr);
    if (is_truth_value(expr))
        return with_constant(w, OP_AND, widen_truth(w, expr, type_int.size), 1);
    switch (expr->kind) {
    case EXPR_VAR:
        return ir_var(w->arena, widen_vector_of(w, expr->var));
    case EXPR_CAST:
        return conversion(w, expr->type, widen_value(w, expr->arg[0]));
    case EXPR_UNARY:
        return expr->op == OP_NEG || expr->op == OP_COMPLEMENT
                   ? operation(w, expr->op, widen_value(w, expr->arg[0]), NULL)
                   : by_lanes(w, expr);
    case EXPR_BINARY:
        return binary(w, expr);
    case EXPR_SELECT:
        return selection(w, expr);
    case EXPR_CALL:
        return function_call(w, expr);
    default:
        return by_lanes(w, expr);
    }
}
