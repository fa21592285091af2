/* Runs one iteration symbolically. A variable whose final value is its first plus something that
 * the loop does not change is an induction variable. An inner loop with a known trip count adds
 * trips * stride to its own, so k is one in
 *
 *     for (i = 0; i < n; i++) for (j = 0; j < m; j++) a[k++] = 0;
 */
#include "Dependence/induction.h"

#include "Dependence/poly.h"

enum { VALUE_SIZE_LIMIT = 200, CYCLE_LIMIT = 4 };

typedef struct Run {
    Arena *arena;
    VarList assigned;
    /* For each of `assigned`, in terms of values at the top of the iteration; NULL if unknown. */
    Expr **values;
    bool unknown;
} Run;

static Expr **slot(const Run *run, const Var *var)
{
    for (size_t i = 0; i < run->assigned.count; i++)
        if (run->assigned.at[i] == var)
            return &run->values[i];
    return NULL;
}

static Expr *substitute(Expr *expr, void *data)
{
    Run *run = data;
    Expr **value = expr->kind == EXPR_VAR ? slot(run, expr->var) : NULL;
    run->unknown |= value && !*value;
    return value && *value ? *value : expr;
}

static Expr *evaluate(Run *run, const Expr *expr)
{
    if (ir_loads(expr) || (!type_is_integer(expr->type) && !type_is_data_pointer(expr->type)))
        return NULL;
    run->unknown = false;
    Expr *value = ir_rewrite_expr(ir_clone_expr(run->arena, expr), substitute, run);
    ExprList nodes = ir_subexprs(run->arena, value);
    FOR_EACH (node, nodes)
        run->unknown |= node->kind == EXPR_CALL;
    return run->unknown || nodes.count > VALUE_SIZE_LIMIT ? NULL : value;
}

static Run fork_run(const Run *run)
{
    Run copy = *run;
    copy.values = (Expr **)arena_copy(run->arena, (const void *)run->values,
                                      run->assigned.count * sizeof(Expr *));
    return copy;
}

static void forget(Run *run, Stmt *stmt)
{
    VarList assigned = ir_assigned_vars(run->arena, stmt);
    FOR_EACH (var, assigned)
        *slot(run, var) = NULL;
}

Expr *induction_after(Arena *arena, const Scalar *induction, Expr *start, Expr *stride,
                      Expr *iterations)
{
    const Type *type = induction->var->type;
    const Type *wide = type->kind == TYPE_POINTER ? type : &type_long;
    Expr *distance = ir_binary(arena, OP_MUL, stride, iterations);
    Expr *sum = ir_binary(arena, OP_ADD, ir_cast(arena, wide, start), distance);
    Expr *value = ir_cast(arena, type, sum);
    if (value != sum)
        value->lossless = !induction->wraps;
    return value;
}

/* Counts are in longs, so an unsigned long that starts at i - 2 would seem to be below i + 2. */
static bool may_start_huge(Run *run, const Stmt *loop, const ScalarList *inductions)
{
    FOR_EACH (induction, *inductions) {
        const Expr *start = *slot(run, induction.var);
        if (induction.var->type->kind == TYPE_INT && !ir_widens(induction.var->type, &type_long) &&
            ir_mentions(loop->expr, induction.var) &&
            (!start || start->kind != EXPR_INT || start->integer < 0))
            return true;
    }
    return false;
}

static void run_inner_loop(Run *run, Stmt *loop)
{
    Arena *arena = run->arena;
    Run before = fork_run(run);
    ScalarList inductions = induction_variables(arena, loop);
    Count count = induction_count(arena, loop, &inductions);

    forget(run, loop);
    if (!count.trips || count.may_wrap || count.requirements.count || ir_early_exit(arena, loop) ||
        may_start_huge(&before, loop, &inductions))
        return;
    FOR_EACH (induction, inductions) {
        Expr *trips = ir_binary(arena, OP_MAX, count.trips, ir_long(arena, 0));
        *slot(run, induction.var) =
            evaluate(&before, induction_after(arena, &induction, ir_var(arena, induction.var),
                                              induction.stride, trips));
    }
}

static void run_stmt(Run *run, Stmt *stmt);

static void run_if(Run *run, Stmt *stmt)
{
    Run other = fork_run(run);
    run_stmt(run, stmt->body);
    run_stmt(&other, stmt->other);
    for (size_t i = 0; i < run->assigned.count; i++)
        if (!ir_equal(run->values[i], other.values[i]))
            run->values[i] = NULL;
}

static bool has_jump(Arena *arena, Stmt *stmt)
{
    return stmt->kind != STMT_ASSIGN && stmt->kind != STMT_DECL && ir_jumps_out(arena, stmt);
}

/* From the first statement that may jump, the rest of the block may or may not run. */
static void run_block(Run *run, Stmt *block)
{
    bool certain = true;
    FOR_EACH (stmt, block->list) {
        certain = certain && !has_jump(run->arena, stmt);
        if (certain)
            run_stmt(run, stmt);
        else
            forget(run, stmt);
    }
}

static void run_stmt(Run *run, Stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_BLOCK)
        run_block(run, stmt);
    else if (stmt->kind == STMT_IF)
        run_if(run, stmt);
    else if (stmt->kind == STMT_LOOP)
        run_inner_loop(run, stmt);
    else if (stmt->kind == STMT_DECL)
        *slot(run, stmt->var) = stmt->expr ? evaluate(run, stmt->expr) : NULL;
    else if (ir_scalar_target(stmt))
        *slot(run, stmt->target->var) = evaluate(run, stmt->expr);
}

static bool is_unchanged(Poly poly, const VarList *assigned)
{
    FOR_EACH (term, poly)
        FOR_EACH (factor, term.factors)
            if (ir_mentions_any(factor, assigned) || ir_loads(factor))
                return false;
    return true;
}

static bool find_stride(const Run *run, Expr *last, Scalar *induction)
{
    Arena *arena = run->arena;
    const Type *type = induction->var->type;
    PolyRules rules = {.arena = arena};
    Poly gain = poly_add(arena, poly_from(&rules, last, 8 * (int)type->size), -1,
                         poly_atom(arena, ir_var(arena, induction->var)));
    int64_t unit = type->kind == TYPE_POINTER ? MAX(type->base->size, 1) : 1;

    FOR_EACH (term, gain) {
        if (term.coefficient % unit != 0)
            return false;
        term_at->coefficient /= unit;
    }
    induction->stride = poly_expr(arena, gain);
    induction->wraps = rules.wrapped || (type->kind == TYPE_INT && type->size < type_int.size);
    return is_unchanged(gain, &run->assigned);
}

static Run run_iteration(Arena *arena, Stmt *loop)
{
    Run run = {.arena = arena, .assigned = ir_assigned_vars(arena, loop)};
    run.values = (Expr **)arena_alloc(arena, run.assigned.count * sizeof(Expr *));
    FOR_EACH (var, run.assigned)
        *slot(&run, var) = ir_var(arena, var);
    run_stmt(&run, loop->body);
    run_stmt(&run, loop->other);
    return run;
}

static bool is_back(Arena *arena, Expr *value, Var *var)
{
    if (value->op == OP_XOR && value->arg[0]->op == OP_XOR &&
        ir_equal(value->arg[1], value->arg[0]->arg[1]))
        value = value->arg[0]->arg[0];
    Poly now = poly_from(&(PolyRules){.arena = arena}, value, 8 * (int)var->type->size);
    return poly_add(arena, now, -1, poly_atom(arena, ir_var(arena, var))).count == 0;
}

void induction_find_cycles(Arena *arena, Stmt *loop, ScalarList *scalars)
{
    Run run = run_iteration(arena, loop);
    /* A break would catch these between two values of their cycle. */
    VarList late = ir_assigned_vars(arena, ir_early_exit(arena, loop) ? loop->other : NULL);
    FOR_EACH (scalar, *scalars) {
        Expr *value = scalar.role == SCALAR_CARRIED && !vars_contain(&late, scalar.var)
                          ? ir_var(arena, scalar.var)
                          : NULL;
        ExprList cycle = {0};
        while (value && cycle.count < CYCLE_LIMIT && !scalar_at->cycle.count) {
            PUSH(arena, cycle, value);
            value = evaluate(&run, value);
            if (value && is_back(arena, value, scalar.var))
                scalar_at->cycle = cycle;
        }
    }
}

ScalarList induction_variables(Arena *arena, Stmt *loop)
{
    Run run = run_iteration(arena, loop);
    VarList declared = ir_declared_vars(arena, loop);
    ScalarList inductions = {0};

    FOR_EACH (var, run.assigned) {
        Scalar induction = {.var = var, .role = SCALAR_INDUCTION, .always_assigned = true};
        Expr *last = *slot(&run, var);
        if (last && (var->type->kind == TYPE_INT || type_is_data_pointer(var->type)) &&
            !vars_contain(&declared, var) && find_stride(&run, last, &induction))
            PUSH(arena, inductions, induction);
    }
    return inductions;
}

Drift induction_drift(Arena *arena, Stmt *loop, Var *var)
{
    StmtList stmts = ir_stmts_in(arena, loop);
    Drift drift = {.only_adds = true,
                   .wraps = !var->type->is_signed || var->type->size < type_int.size};
    bool ascends = false, descends = false, is_nested = false;

    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_LOOP && stmt != loop) {
            VarList assigned = ir_assigned_vars(arena, stmt);
            is_nested |= vars_contain(&assigned, var);
        }
        if (ir_scalar_target(stmt) != var)
            continue;
        const Expr *sum = stmt->expr;
        if ((sum->op != OP_ADD && sum->op != OP_SUB) || sum->arg[0]->kind != EXPR_VAR ||
            sum->arg[0]->var != var)
            return (Drift){0};
        bool is_small = sum->arg[1]->kind == EXPR_INT && (uint64_t)sum->arg[1]->integer < INT16_MAX;
        ascends |= !is_small || sum->op == OP_ADD;
        descends |= !is_small || sum->op == OP_SUB;
        drift.fastest += is_small ? sum->arg[1]->integer : 0;
    }
    drift.direction = ascends - descends;
    drift.fastest = is_nested ? 0 : drift.fastest;
    return drift;
}

typedef struct Counting {
    Arena *arena;
    VarList assigned;
    const ScalarList *scalars;
    Count count;
} Counting;

static bool moves(Expr *expr, Poly value, void *data)
{
    (void)value;
    return ir_mentions_any(expr, &((Counting *)data)->assigned);
}

/* Anything narrower than a long may have wrapped before the loop starts, so it stays whole. */
static bool moves_as_long(Expr *expr, Poly value, void *data)
{
    return expr->type->size == type_long.size && moves(expr, value, data);
}

static Poly difference(PolyRules *rules, Expr *left, Expr *right)
{
    return poly_add(rules->arena, poly_from(rules, left, 0), -1, poly_from(rules, right, 0));
}

static const Scalar *induction_named(const Counting *counting, const Expr *expr)
{
    const Scalar *scalar =
        expr->kind == EXPR_VAR ? scalars_find(counting->scalars, expr->var) : NULL;
    return scalar && scalar->role == SCALAR_INDUCTION ? scalar : NULL;
}

/* What one iteration adds to `poly`. Fails unless that is always the same. */
static bool find_slope(Counting *counting, Poly poly, Poly *slope)
{
    Arena *arena = counting->arena;
    *slope = (Poly){0};
    FOR_EACH (term, poly) {
        Poly gain = poly_constant(arena, term.coefficient);
        int moving = 0;
        FOR_EACH (factor, term.factors) {
            const Scalar *induction = induction_named(counting, factor);
            Poly part = poly_atom(arena, factor);
            if (induction) {
                int64_t unit = factor->type->kind == TYPE_POINTER ? factor->type->base->size : 1;
                part = poly_add(arena, (Poly){0}, MAX(unit, 1),
                                poly_from(&(PolyRules){.arena = arena}, induction->stride, 0));
                counting->count.may_wrap |= induction->wraps;
                moving++;
            } else if (factor->kind == EXPR_INT || !is_unchanged(part, &counting->assigned)) {
                return false;
            }
            gain = poly_multiply(arena, gain, part);
        }
        if (moving > 1)
            return false;
        if (moving == 1)
            *slope = poly_add(arena, *slope, 1, gain);
    }
    return true;
}

bool induction_is_linear(Arena *arena, Stmt *loop, const ScalarList *scalars, const Var *var)
{
    Run run = run_iteration(arena, loop);
    Counting counting = {arena, run.assigned, scalars, {0}};
    Expr *value = *slot(&run, var);
    Poly slope;
    return value &&
           find_slope(&counting, poly_from(&(PolyRules){.arena = arena}, value, 64), &slope);
}

static void require(Counting *counting, Op op, Expr *value)
{
    Arena *arena = counting->arena;
    PUSH(arena, counting->count.requirements, ir_binary(arena, op, value, ir_long(arena, 0)));
}

/* The number of t >= 0 with gap - t * speed > 0, or with gap - t * speed != 0 up to the first zero.
 */
static Expr *steps_to_close(Counting *counting, Poly gap, Poly speed, bool must_meet)
{
    Arena *arena = counting->arena;
    int64_t constant;
    Expr *divisor = poly_expr(arena, speed);

    if (!poly_is_constant(speed, &constant)) {
        require(counting, OP_GT, poly_expr(arena, speed));
        divisor = ir_binary(arena, OP_MAX, divisor, ir_long(arena, 1));
    } else if (constant < 0) {
        return NULL;
    }
    if (must_meet)
        require(counting, OP_GE, poly_expr(arena, gap));
    if (must_meet && !ir_is_int(divisor, 1))
        require(counting, OP_EQ,
                ir_binary(arena, OP_REM, poly_expr(arena, gap), ir_clone_expr(arena, divisor)));
    Poly rounded = poly_add(arena, poly_add(arena, gap, 1, speed), -1, poly_constant(arena, 1));
    return ir_binary(arena, OP_FLOOR_DIV, poly_expr(arena, rounded), divisor);
}

static Expr *count_comparison(Counting *counting, Op op, Expr *left, Expr *right)
{
    Arena *arena = counting->arena;
    PolyRules rules = {.arena = arena, .fits = moves, .data = counting};
    Poly gap = difference(&(PolyRules){.arena = arena, .fits = moves_as_long, .data = counting},
                          right, left);
    Poly slope;
    int64_t constant;
    bool may_wrap = counting->count.may_wrap;

    if (op == OP_EQ || !find_slope(counting, difference(&rules, right, left), &slope) ||
        slope.count == 0)
        return NULL;
    bool is_constant = poly_is_constant(slope, &constant);
    /* A counter that climbs by one stops at a bound of its own type before it can wrap. */
    if (op == OP_LT && is_constant && constant == -1 && induction_named(counting, left) &&
        !ir_mentions_any(right, &counting->assigned))
        counting->count.may_wrap = may_wrap;
    counting->count.may_wrap |= rules.wrapped;

    int64_t sign =
        op == OP_GT || op == OP_GE || (op == OP_NE && is_constant && constant > 0) ? -1 : 1;
    gap = poly_add(arena, poly_constant(arena, op == OP_LE || op == OP_GE), sign, gap);
    return steps_to_close(counting, gap, poly_add(arena, (Poly){0}, -sign, slope), op == OP_NE);
}

static bool is_countable(const Type *type)
{
    return type->kind == TYPE_INT || type_is_data_pointer(type);
}

static Expr *count_condition(Counting *counting, Expr *condition)
{
    Arena *arena = counting->arena;
    if (condition->op == OP_LOGICAL_AND) {
        Expr *left = count_condition(counting, condition->arg[0]);
        Expr *right = count_condition(counting, condition->arg[1]);
        return left && right ? ir_binary(arena, OP_MIN, left, right) : NULL;
    }
    if (ir_is_comparison(condition->op))
        return is_countable(condition->arg[0]->type)
                   ? count_comparison(counting, condition->op, condition->arg[0], condition->arg[1])
                   : NULL;
    return condition->type->kind == TYPE_INT
               ? count_comparison(counting, OP_NE, condition, ir_int(arena, condition->type, 0))
               : NULL;
}

Count induction_count(Arena *arena, Stmt *loop, const ScalarList *scalars)
{
    Counting counting = {arena, ir_assigned_vars(arena, loop), scalars, {0}};
    Expr *trips = loop->expr ? count_condition(&counting, loop->expr) : NULL;

    if (trips && loop->tests_last) {
        trips = ir_binary(arena, OP_MAX, trips, ir_long(arena, 1));
        counting.count.may_wrap = true;
        /* The first test comes too late to see a counter that starts on a != bound. */
        if (counting.count.requirements.count > 0)
            PUSH(arena, counting.count.requirements, ir_clone_expr(arena, loop->expr));
    }
    counting.count.trips = trips;
    return counting.count;
}
