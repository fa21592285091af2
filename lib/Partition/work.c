/* A loop's work is its trip count times the work of its middle iteration, which is exact for
 * rectangular and triangular nests. The runtime corrects the rest from measured times. */
#include "Partition/work.h"

#include "Dependence/poly.h"
#include "IR/query.h"

#include <math.h>
#include <string.h>

enum {
    DIVISION_COST = 6,
    ROOT_COST = 10,
    LIBM_COST = 40,
    PRINT_COST = 300,
    RECURSION_COST = 2000,
    BULK_COST = 30, /* memset, memcpy, an allocation */
    STEP_COST = 24, /* from parcc_split to a kernel, if the step is too short to share */
    UNKNOWN_TRIPS = 16,
    MOST_DOUBTFUL_TRIPS = 1 << 24,
    TYPICAL_SIZE = 100,
    FORMULA_SIZE_LIMIT = 2000,
};

static int64_t call_cost(const Function *function)
{
    if (function->builtin == BUILTIN_MATH)
        return strstr(function->name, "sqrt") ? ROOT_COST : LIBM_COST;
    if (function->builtin == BUILTIN_PRINT)
        return PRINT_COST;
    return function->builtin == BUILTIN_PURE ? 1 : function->body ? RECURSION_COST : BULK_COST;
}

/* Subscripts are nearly free once a compiler has reduced them to increments. */
static int64_t cost_of(const Expr *expr, bool in_address, ExprList given)
{
    if (!expr)
        return 0;
    FOR_EACH (operand, given)
        if (operand == expr)
            return 0;
    int64_t cost = 0;
    bool is_place = expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER;
    for (size_t i = 0; i < expr->arity; i++)
        cost += cost_of(expr->arg[i], in_address || is_place, given);
    if (expr->kind == EXPR_CALL)
        return cost + call_cost(expr->function);
    if (expr->op == OP_DIV || expr->op == OP_REM)
        return cost + (expr->arg[1]->kind == EXPR_INT ? 2 : DIVISION_COST);
    if (is_place)
        return cost + type_is_scalar(expr->type);
    return cost + (expr->kind == EXPR_SELECT || (expr->op != OP_NONE && !in_address));
}

static Expr *tidy(Arena *arena, Expr *value)
{
    return poly_expr(arena, poly_from(&(PolyRules){.arena = arena}, value, 0));
}

/* The bound of a loop that can leave early may be a mere safeguard, which would overflow the sum.
 */
static Expr *trips_of(Table *table, const Loop *loop)
{
    Arena *arena = table->arena;
    Expr *trips = loop->end ? tidy(arena, ir_binary(arena, OP_SUB, loop->end, loop->first)) : NULL;
    if (!trips || table_is_opaque(table, trips))
        return ir_long(arena, UNKNOWN_TRIPS);
    return ir_early_exit(arena, loop->stmt)
               ? ir_binary(arena, OP_MIN, trips, ir_long(arena, MOST_DOUBTFUL_TRIPS))
               : trips;
}

static Expr *refold(Expr *expr, void *arena)
{
    return expr->kind == EXPR_BINARY ? ir_binary(arena, expr->op, expr->arg[0], expr->arg[1])
                                     : expr;
}

static Expr *at_middle(Table *table, const Loop *loop, Expr *work)
{
    Arena *arena = table->arena;
    Expr *half = ir_binary(arena, OP_DIV, trips_of(table, loop), ir_long(arena, 2));
    Stmt *holder = ir_eval(arena, ir_clone_expr(arena, work));
    ir_substitute(arena, holder, loop->counter->var,
                  !table_is_opaque(table, loop->first) ? ir_binary(arena, OP_ADD, loop->first, half)
                                                       : half);
    work = ir_rewrite_expr(holder->expr, refold, arena);
    /* Bounds that use outer counters multiply the formula's size at each level. */
    bool is_small = ir_subexprs(arena, work).count <= FORMULA_SIZE_LIMIT;
    return is_small ? work : ir_long(arena, (int64_t)fmin(fmax(work_guess(work), 1), INT32_MAX));
}

Expr *work_average(Table *table, const Loop *loop, Expr *work)
{
    for (; loop; loop = loop->parent)
        work = at_middle(table, loop, work);
    return work;
}

/* `work` in every iteration of `loop`. */
static Expr *repeated(Table *table, const Loop *loop, Expr *work)
{
    Arena *arena = table->arena;
    Expr *trips = ir_binary(arena, OP_MAX, trips_of(table, loop), ir_long(arena, 0));
    return ir_binary(arena, OP_MUL, trips, at_middle(table, loop, work));
}

Expr *work_of_calls(Table *table, const Loop *loop)
{
    Expr *work = ir_long(table->arena, loop->parent ? STEP_COST : 0);
    while ((loop = loop->parent))
        work = repeated(table, loop, work);
    return work;
}

static bool is_listed(const StmtList *list, const Stmt *stmt)
{
    FOR_EACH (listed, *list)
        if (listed == stmt)
            return true;
    return false;
}

static Expr *sum(Arena *arena, Expr *a, Expr *b)
{
    return ir_binary(arena, OP_ADD, a, b);
}

Expr *work_given(Table *table, Stmt *stmt, const StmtList *only, int64_t toll, ExprList given)
{
    Arena *arena = table->arena;
    if (!stmt || stmt->kind == STMT_DECL)
        return ir_long(arena, 0);
    if (only && is_listed(only, stmt))
        return tidy(arena,
                    sum(arena, work_given(table, stmt, NULL, 0, given), ir_long(arena, toll)));

    const Loop *loop = stmt->kind == STMT_LOOP ? table_loop(table, stmt) : NULL;
    bool is_free = only || (loop && loop->end); /* counting overlaps the real work */
    Expr *work = ir_long(arena, is_free ? 0
                                        : cost_of(stmt->target, false, given) +
                                              cost_of(stmt->expr, false, given));
    work = sum(arena, work, work_given(table, stmt->body, only, toll, given));
    work = sum(arena, work, work_given(table, stmt->other, only, toll, given));
    FOR_EACH (child, stmt->list)
        work = sum(arena, work, work_given(table, child, only, toll, given));
    work = tidy(arena, work);
    return loop && !ir_is_int(work, 0) ? repeated(table, loop, work) : work;
}

Expr *work_of(Table *table, Stmt *stmt, const StmtList *only, int64_t toll)
{
    return work_given(table, stmt, only, toll, (ExprList){0});
}

double work_guess(const Expr *work)
{
    if (work->kind == EXPR_INT)
        return (double)work->integer;
    if (work->kind == EXPR_CAST)
        return work_guess(work->arg[0]);
    if (work->kind != EXPR_BINARY)
        return TYPICAL_SIZE;
    double left = work_guess(work->arg[0]), right = work_guess(work->arg[1]);
    switch (work->op) {
    case OP_ADD:
        return left + right;
    case OP_SUB:
        return fmax(left - right, left / 2); /* `hi - lo` is not 0 for being two unknowns */
    case OP_MUL:
        return left * right;
    case OP_DIV:
    case OP_FLOOR_DIV:
        return right > 0 ? fmax(left / right, 1) : left;
    case OP_MIN:
        return fmin(left, right);
    default:
        return fmax(left, right);
    }
}

/* Skipping such a loop matters no more than any other branch. */
static bool is_short(const Table *table, const Loop *loop)
{
    int64_t trips = table_constant_trips(table, loop);
    return !loop->trips && trips >= 0 && trips <= UNKNOWN_TRIPS;
}

bool work_is_uneven(Table *table, const Loop *loop)
{
    FOR_EACH (inner, table->loops)
        if (inner != loop && loop_contains(loop, inner) && !is_short(table, inner) &&
            (inner->trips || table_has_opaque(inner->entry) || table_has_opaque(inner->domain) ||
             ir_mentions(trips_of(table, inner), loop->counter->var)))
            return true;
    return table->nest->helpers.count > 0;
}
