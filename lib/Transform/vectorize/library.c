/* Widens calls of the C library, where instructions give the same bits. */
#include "Transform/vectorize/widen.h"

#include <string.h>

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
    int64_t sign = wide_width(vector) == 8 ? INT64_MIN : INT32_MIN;
    return wide_with_constant(w, OP_AND, wide_as_integers(w, vector), keeps_sign ? sign : ~sign);
}

/* The instruction gives the value, but the library decides the odd cases: errno for a square root
 * that is NaN, and fmin and fmax where the order of the operands matters. */
static Expr *checked_call(Widener *w, Expr *expr)
{
    Arena *arena = w->arena;
    Expr *scalar = ir_call(arena, expr->function, expr->arity, expr->arg), *vector, *check;

    for (size_t i = 0; i < expr->arity; i++)
        scalar->arg[i] = lanes_held(w, expr->arg[i]);
    Expr *a = widen_value(w, scalar->arg[0]), *b = widen_value(w, scalar->arg[expr->arity - 1]);
    Op op = calls(expr, "fmin") ? OP_MIN : OP_MAX;
    vector = expr->arity == 1 ? wide_call(w, expr->function, a->type, 1, &a)
                              : wide_operation(w, op, a, b);
    Expr *result = ir_var(arena, widen_temporary(w, "result", expr->type, vector));
    if (expr->arity == 1)
        check = wide_operation(w, OP_NE, widen_value(w, result), widen_value(w, result));
    else
        check = wide_operation(w, OP_NE, wide_as_integers(w, widen_value(w, result)),
                               wide_as_integers(w, wide_operation(w, op, b, a)));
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

Expr *widen_call(Widener *w, Expr *expr)
{
    if (calls(expr, "fmin") || calls(expr, "fmax") ||
        (calls(expr, "sqrt") && !w->gang->licence->reorder_errno))
        return checked_call(w, expr);
    if (x86_has_instruction(expr->function)) {
        Expr *operand = widen_value(w, expr->arg[0]);
        return wide_call(w, expr->function, operand->type, 1, &operand);
    }
    if (calls(expr, "fabs") || calls(expr, "copysign")) {
        Expr *bits = sign_bits(w, widen_value(w, expr->arg[0]), false);
        if (expr->arity == 2)
            bits = wide_operation(w, OP_OR, bits, sign_bits(w, widen_value(w, expr->arg[1]), true));
        return wide_as(w, wide_type(w, expr->type), bits);
    }
    bool is_abs = calls(expr, "abs") || calls(expr, "labs") || calls(expr, "llabs");
    if (!is_abs && !(calls(expr, "pow") && is_two(expr->arg[1])))
        return lanes_assemble(w, expr);
    /* Compilers turn pow(x, 2) into x * x too. */
    Expr *x = widen_value(w, lanes_held(w, expr->arg[0]));
    return is_abs ? wide_operation(w, OP_MAX, x, wide_operation(w, OP_NEG, x, NULL))
                  : wide_operation(w, OP_MUL, x, x);
}
