/* Executes a loop symbolically: its body runs once, for the iteration that a new counter names. */
#include "Dependence/induction.h"
#include "Dependence/walk.h"

/* isl's time is exponential in the divisions of a set, which its count of operations misses. */
enum { DEPTH_LIMIT = 12, DIVISION_LIMIT = 4 };

/* The value on entering the loop of `expr`, which is about variables. */
static Expr *on_entry(Walk *walk, const Expr *expr)
{
    return walk_evaluate(walk, ir_clone_expr(walk->arena, expr));
}

/* Whether all that the loop ever stores in `var` is its counter, as in a search for a pivot. */
static bool only_takes_counter(Arena *arena, const Loop *loop, const Var *var)
{
    StmtList stmts = ir_stmts_in(arena, loop->stmt);
    VarList assigned = ir_assigned_vars(arena, loop->stmt->body);

    FOR_EACH (stmt, stmts) {
        const Expr *value = ir_scalar_target(stmt) == var ? ir_without_widening(stmt->expr) : NULL;
        if (value && (value->kind != EXPR_VAR || value->var != loop->primary ||
                      !ir_encloses(loop->stmt->body, stmt)))
            return false;
    }
    return loop->primary && !vars_contain(&assigned, loop->primary);
}

/* What a search leaves in its index: the first value, or one of the counter's. */
static Expr *found_index(Walk *walk, const Loop *loop, const Var *var, Expr *start)
{
    Symbol *index = walk_symbol(walk, var->name, var->type);
    Affine affine = {.table = walk->table, .domain = loop->entry, .cautious = true};
    isl_pw_aff *value = symbol_affine(index);
    isl_set *counted = isl_set_intersect(
        isl_pw_aff_ge_set(isl_pw_aff_copy(value), affine_value(&affine, loop->first)),
        isl_pw_aff_lt_set(isl_pw_aff_copy(value), affine_value(&affine, loop->end)));

    index->range = isl_set_coalesce(
        isl_set_union(counted, isl_pw_aff_eq_set(value, affine_value(&affine, start))));
    return ir_var(walk->arena, index->var);
}

/* The value of a variable that the loop changes only by adding to it is its first value plus an
 * unknown. That keeps a pointer in its object, and a count of `if (...) n++` within its bounds. */
static Expr *drifted(Walk *walk, const Loop *loop, Var *var, Expr *start, Expr *iterations)
{
    Arena *arena = walk->arena;
    Drift drift = induction_drift(arena, loop->stmt, var);
    bool is_pointer = var->type->kind == TYPE_POINTER;

    if (!start || !drift.only_adds || (!is_pointer && drift.direction == 0))
        return walk_opaque(walk, var->name, var->type);
    Symbol *distance = walk_symbol(walk, var->name, &type_long);
    if (drift.direction != 0)
        distance->range = isl_pw_aff_nonneg_set(symbol_affine(distance));
    iterations = iterations ? iterations : ir_var(arena, loop->trips->var);
    if (drift.direction != 0 && drift.fastest > 0) {
        Affine affine = {.table = walk->table, .domain = loop->entry, .cautious = true};
        isl_pw_aff *limit = affine_value(
            &affine, ir_binary(arena, OP_MUL, ir_long(arena, drift.fastest), iterations));
        distance->range =
            isl_set_intersect(distance->range, isl_pw_aff_le_set(symbol_affine(distance), limit));
    }
    return induction_after(arena, &(Scalar){.var = var, .wraps = drift.wraps}, start,
                           ir_long(arena, drift.direction < 0 ? -1 : 1),
                           ir_var(arena, distance->var));
}

static Expr *in_cycle(Walk *walk, ExprList cycle, Expr *iterations)
{
    Arena *arena = walk->arena;
    Expr *phase = iterations
                      ? ir_binary(arena, OP_REM, iterations, ir_long(arena, (int64_t)cycle.count))
                      : walk_opaque(walk, "phase", &type_long);
    Expr *value = on_entry(walk, cycle.at[0]);
    for (size_t i = 1; i < cycle.count; i++)
        value = ir_select(arena, ir_binary(arena, OP_EQ, phase, ir_long(arena, (int64_t)i)),
                          on_entry(walk, cycle.at[i]), value);
    return value;
}

/* The state `iterations` into the loop, or an unknown number if that is NULL. */
static State advance(Walk *walk, const Loop *loop, State entry, Expr *iterations)
{
    Arena *arena = walk->arena;
    VarList assigned = ir_assigned_vars(arena, loop->stmt);

    walk->state = entry;
    State state = walk_fork(walk, NULL);
    FOR_EACH (var, assigned) {
        const Scalar *scalar = scalars_find(&loop->scalars, var);
        Expr *start = *walk_slot(walk, &entry, var), *value = NULL;
        Expr *stride = scalar && scalar->stride ? on_entry(walk, scalar->stride) : NULL;
        if (start && stride && iterations && table_is_invariant(walk->table, stride))
            value = induction_after(arena, scalar, start, stride, iterations);
        else if (scalar && scalar->cycle.count > 0)
            value = in_cycle(walk, scalar->cycle, iterations);
        else if (scalar && start && loop->end && !table_is_opaque(walk->table, start) &&
                 only_takes_counter(arena, loop, var))
            value = found_index(walk, loop, var, start);
        else if (scalar && walk_tracks(var->type))
            value = drifted(walk, loop, var, start, iterations);
        walk_bind(walk, &state, var, value);
    }
    return state;
}

/* Counting from the first value of an induction variable of stride one keeps subscripts as the
 * user wrote them. */
static const Scalar *primary_induction(const Loop *loop)
{
    FOR_EACH (scalar, loop->scalars)
        if (scalar.stride && ir_is_int(scalar.stride, 1) && scalar.var->type->kind == TYPE_INT &&
            loop->stmt->expr && ir_mentions(loop->stmt->expr, scalar.var))
            return scalar_at;
    return NULL;
}

/* Cancels what can be: (row + n) - row is an invariant. */
static Expr *simplify(Expr *expr, void *arena)
{
    if (expr->kind == EXPR_CAST && expr->arg[0]->kind == EXPR_INT)
        return ir_cast(arena, expr->type, expr->arg[0]);
    bool is_sum = type_equal(expr->type, &type_long) && (expr->op == OP_ADD || expr->op == OP_SUB);
    return is_sum ? poly_expr(arena, poly_from(&(PolyRules){.arena = arena}, expr, 0)) : expr;
}

static Expr *simplified(Walk *walk, const Expr *value)
{
    return ir_rewrite_expr(ir_clone_expr(walk->arena, value), simplify, walk->arena);
}

static Loop *begin_loop(Walk *walk, Stmt *stmt)
{
    Arena *arena = walk->arena;
    Loop *loop = NEW(arena, Loop, .stmt = stmt, .parent = walk->loop,
                     .depth = walk->loop ? walk->loop->depth + 1 : 0,
                     .scalars = scalars_classify(arena, stmt), .first = ir_long(arena, 0),
                     .exits_early = ir_early_exit(arena, stmt) != NULL,
                     .entry = isl_set_copy(walk->state.domain));
    const Scalar *primary = primary_induction(loop);

    loop->counter = symbol_new(walk->table, SYMBOL_COUNTER, loop,
                               primary ? primary->var->name : "trip", &type_long);
    induction_find_cycles(arena, stmt, &loop->scalars);
    /* Whatever an iteration may read needs a value, if only an unknown one. */
    FOR_EACH (scalar, loop->scalars)
        if (scalar.role != SCALAR_PRIVATE)
            on_entry(walk, ir_var(arena, scalar.var));
    loop->primary = primary ? primary->var : NULL;
    if (primary)
        loop->first = ir_cast(arena, &type_long, on_entry(walk, ir_var(arena, primary->var)));
    PUSH(arena, walk->table->loops, loop);
    return loop;
}

/* The state at the top of the iteration that the counter names. */
static State iteration_state(Walk *walk, Loop *loop, State entry)
{
    Arena *arena = walk->arena;
    Expr *counter = ir_var(arena, loop->counter->var);
    const Scalar *primary = scalars_find(&loop->scalars, loop->primary);

    walk->loop = loop;
    State state = advance(walk, loop, entry, ir_binary(arena, OP_SUB, counter, loop->first));
    if (primary)
        walk_bind(walk, &state, primary->var,
                  induction_after(arena, primary, ir_long(arena, 0), ir_long(arena, 1), counter));
    return state;
}

/* { first <= counter < end + beyond } where the loop is reached. */
static __isl_give isl_set *counter_range(Walk *walk, const Loop *loop, Expr *end, int64_t beyond)
{
    Arena *arena = walk->arena;
    Affine affine = {.table = walk->table, .domain = loop->entry};
    isl_pw_aff *counter = symbol_affine(loop->counter);
    isl_set *range =
        isl_pw_aff_ge_set(isl_pw_aff_copy(counter), affine_value(&affine, loop->first));

    if (end) {
        Expr *limit = ir_binary(arena, OP_ADD, end, ir_long(arena, beyond));
        range = isl_set_intersect(
            range, isl_pw_aff_lt_set(isl_pw_aff_copy(counter), affine_value(&affine, limit)));
    }
    isl_pw_aff_free(counter);
    return isl_set_coalesce(isl_set_intersect(range, isl_set_copy(loop->entry)));
}

/* Counts are in longs, and the guard vouches for the size of invariants alone. */
static bool may_be_huge(Walk *walk, Expr *value, bool trusts_unknowns)
{
    ExprList nodes = ir_subexprs(walk->arena, value);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_INT
                ? node->integer > TABLE_MAGNITUDE || node->integer < -TABLE_MAGNITUDE
                : !trusts_unknowns && node->kind == EXPR_VAR &&
                      type_equal(node->type, &type_ulong) && table_is_opaque(walk->table, node))
            return true;
    return false;
}

/* Converts the condition at each of its tests, the last included, which yields the assumptions. */
static bool counts_without_wrapping(Walk *walk, Loop *loop)
{
    Var *counter = loop->counter->var;
    Expr *test = walk_truth(walk, loop->stmt->expr);
    /* An upper bound cannot be huge if nothing else can end the loop. */
    bool is_sole = !loop->exits_early && (test->op == OP_LT || test->op == OP_LE) &&
                   !ir_mentions(test->arg[1], counter);
    Affine affine = {
        .table = walk->table, .domain = walk->state.domain, .watched = is_sole ? counter : NULL};

    isl_set_free(affine_test(&affine, test, true));
    /* Chunks compare the variable itself with their end, whatever the condition makes of it. */
    if (loop->primary)
        isl_pw_aff_free(affine_value(&affine, *walk_slot(walk, &walk->state, loop->primary)));
    return !affine.rejected && !may_be_huge(walk, test, is_sole);
}

/* The end of the counter's range, if the trip count can be trusted. */
static Expr *find_end(Walk *walk, Loop *loop, State entry, State top)
{
    Arena *arena = walk->arena;
    Count count = induction_count(arena, loop->stmt, &loop->scalars);
    ExprList requirements = {0};

    if (!count.trips)
        return NULL;
    walk->state = entry;
    walk->loop = loop->parent;
    FOR_EACH (requirement, count.requirements) {
        Expr *condition = simplified(walk, on_entry(walk, requirement));
        /* A stride that changes is left unknown, but a != bound only has to lie ahead. */
        if (!table_is_invariant(walk->table, condition))
            condition = condition->op == OP_GE
                            ? walk_rule_out(walk, walk_test(walk, entry.domain, condition, false))
                            : NULL;
        if (!condition)
            return NULL;
        PUSH(arena, requirements, condition);
    }
    Expr *trips = on_entry(walk, count.trips);
    Expr *end = simplified(walk, ir_binary(arena, OP_ADD, loop->first, trips));

    walk->loop = loop;
    walk->state = (State){top.values,
                          counter_range(walk, loop, ir_binary(arena, OP_MAX, end, loop->first), 1)};
    bool is_right = counts_without_wrapping(walk, loop) && !may_be_huge(walk, loop->first, true);
    isl_set_free(walk->state.domain);
    if (!is_right)
        return NULL;
    FOR_EACH (requirement, requirements)
        PUSH(arena, walk->table->conditions, requirement);
    return end;
}

/* The values that `count` can have if the condition held for that many iterations. */
static __isl_give isl_set *possible_trips(Walk *walk, const Loop *loop, Symbol *count)
{
    Expr *stop = ir_binary(walk->arena, OP_ADD, loop->first, ir_var(walk->arena, count->var));
    isl_set *failed =
        isl_set_subtract(counter_range(walk, loop, stop, 0),
                         table_project(isl_set_copy(loop->holds), loop, loop->counter));
    isl_set *possible = isl_pw_aff_nonneg_set(symbol_affine(count));
    if (loop->end || !loop->stmt->expr || loop->stmt->tests_last) { /* data cannot skip it */
        isl_set *entered = table_project(isl_set_copy(loop->holds), loop, NULL);
        possible = isl_set_subtract(
            possible, isl_set_intersect(entered, isl_pw_aff_zero_set(symbol_affine(count))));
    }
    possible = isl_set_gist_params(isl_set_subtract(possible, table_project(failed, loop, NULL)),
                                   isl_set_copy(loop->entry));
    return isl_set_coalesce(possible);
}

/* Sets the loop's domain, and leaves the walk at the top of its body. */
static void enter_loop(Walk *walk, Loop *loop, State entry)
{
    Arena *arena = walk->arena;
    Stmt *stmt = loop->stmt;
    State top = iteration_state(walk, loop, entry);
    Expr *stop = NULL;

    loop->end = find_end(walk, loop, entry, top);
    stmt->counted = loop->end != NULL;
    if (!loop->end || loop->exits_early) {
        loop->trips = symbol_new(walk->table, SYMBOL_OPAQUE, loop->parent, "trips", &type_long);
        stop = ir_binary(arena, OP_ADD, loop->first, ir_var(arena, loop->trips->var));
    }
    walk->loop = loop;
    walk->state = (State){top.values, counter_range(walk, loop, loop->end, 0)};
    loop->holds = isl_set_copy(walk->state.domain);
    if (!loop->end && stmt->expr && !stmt->tests_last) {
        isl_set_free(walk->state.domain);
        walk->state.domain = counter_range(walk, loop, stop, 1);
        walk_begin_statement(walk, stmt);
        isl_set *holds = walk_test(walk, loop->holds, walk_truth(walk, stmt->expr), true);
        isl_set_free(loop->holds);
        loop->holds = holds;
    }
    isl_set_free(walk->state.domain);
    loop->domain = isl_set_intersect(isl_set_copy(loop->holds), counter_range(walk, loop, stop, 0));
    walk->state.domain = isl_set_copy(loop->domain);
    if (loop->trips)
        loop->trips->range = possible_trips(walk, loop, loop->trips);
}

/* Leaves the walk after the loop. A goto out of it comes from some unknown iteration. */
static void leave_loop(Walk *walk, Loop *loop, State entry, size_t since)
{
    Arena *arena = walk->arena;
    Expr *trips = loop->exits_early ? NULL
                  : loop->trips     ? ir_var(arena, loop->trips->var)
                                    : ir_binary(arena, OP_MAX, ir_long(arena, 0),
                                                ir_binary(arena, OP_SUB, loop->end, loop->first));
    bool bypassed = false;

    isl_set_free(walk->state.domain);
    walk->loop = loop->parent;
    for (size_t i = since; i < walk->jumps.count; i++) {
        Jump *jump = &walk->jumps.at[i];
        bool escapes = jump->stmt->kind == STMT_GOTO && jump->state.domain;
        jump->state.domain = isl_set_free(jump->state.domain);
        if (escapes) {
            jump->state = advance(walk, loop, entry, NULL);
            jump->state.domain = walk_perhaps(walk, entry.domain);
        }
        bypassed |= escapes;
    }
    walk->state = advance(walk, loop, entry, trips);
    walk->state.domain = bypassed ? walk_perhaps(walk, entry.domain) : isl_set_copy(entry.domain);
    isl_set_free(entry.domain);
}

static void record_recurrences(Walk *walk, Loop *loop, const State states[3])
{
    FOR_EACH (scalar, loop->scalars) {
        Var *var = scalar.var;
        Recurrence recurrence = {
            *walk_slot(walk, &states[0], var), *walk_slot(walk, &states[1], var),
            *walk_slot(walk, &states[2], var), *walk_slot(walk, &walk->state, var)};
        if (scalar.role == SCALAR_CARRIED && var->type->kind == TYPE_INT && !loop->exits_early &&
            recurrence.start && recurrence.next)
            PUSH(walk->arena, loop->recurrences, recurrence);
    }
}

/* In the piece that has most. */
static int count_divisions(__isl_keep isl_set *set)
{
    isl_basic_set_list *pieces = isl_set_get_basic_set_list(set);
    int most = 0;
    for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
        isl_basic_set *piece = isl_basic_set_list_get_at(pieces, i);
        most = MAX(most, isl_basic_set_dim(piece, isl_dim_div));
        isl_basic_set_free(piece);
    }
    isl_basic_set_list_free(pieces);
    return most;
}

void walk_loop(Walk *walk, Stmt *stmt)
{
    size_t since = walk->jumps.count;
    Loop *loop = begin_loop(walk, stmt);
    State entry = walk->state;

    if (loop->depth >= DEPTH_LIMIT || count_divisions(entry.domain) > DIVISION_LIMIT) {
        refuse(walk->refusal, REASON_LIMIT, stmt->location, "nesting");
        return;
    }
    enter_loop(walk, loop, entry);
    State top = walk_fork(walk, NULL);
    walk_stmt(walk, stmt->body);
    walk_land(walk, since, STMT_CONTINUE, NULL);
    walk_stmt(walk, stmt->other);
    if (walk->refusal->reason != REASON_NONE) { /* the walk stopped short of some labels */
        isl_set_free(entry.domain);
        return;
    }
    if (stmt->tests_last && !loop->end && stmt->expr && walk->state.domain) {
        walk_begin_statement(walk, stmt);
        walk_evaluate(walk, stmt->expr);
    }
    State bottom = walk->state;
    leave_loop(walk, loop, entry, since);
    record_recurrences(walk, loop, (State[]){entry, top, bottom});
}
