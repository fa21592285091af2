/* Builds the table by executing the nest symbolically, once, in source order. The state is the
 * value of each assigned variable, and the set of symbol values at which control gets here. A
 * condition that is not affine is an opaque symbol, so that set is exact in terms of symbols. */
#include "Dependence/arrays.h"
#include "Dependence/bounds.h"
#include "Dependence/hoist.h"
#include "Dependence/induction.h"
#include "IR/print.h"

#include <isl/id.h>
#include <isl/space.h>

enum { VALUE_SIZE_LIMIT = 160, REFERENCE_LIMIT = 2000, DEPTH_LIMIT = 12 };

typedef struct State {
    Expr **values;   /* for each of table->assigned; NULL until it has one */
    isl_set *domain; /* NULL after a jump */
} State;

typedef struct Jump {
    const Stmt *stmt;
    State state;
} Jump;

typedef struct Walk {
    Table *table;
    Arena *arena;
    State state;
    Loop *loop;
    Statement *statement;
    bool is_checking; /* the condition at hand leads to a trap, so it must be understood */
    VEC(Jump) jumps;
    References references;
    VEC(Statement *) allocations; /* not freed yet */
    Refusal *refusal;
} Walk;

static Expr **slot(const Walk *walk, const State *state, const Var *var)
{
    FOR_EACH (assigned, walk->table->assigned)
        if (assigned == var)
            return &state->values[assigned_at - walk->table->assigned.at];
    return NULL;
}

static bool is_tracked(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_POINTER;
}

static Symbol *opaque_symbol(Walk *walk, const char *name, const Type *type)
{
    return symbol_new(walk->table, SYMBOL_OPAQUE, walk->loop, name, type);
}

static Expr *opaque(Walk *walk, const char *name, const Type *type)
{
    return ir_var(walk->arena, opaque_symbol(walk, name, type)->var);
}

static State fork_state(Walk *walk, __isl_take isl_set *domain)
{
    return (State){(Expr **)arena_copy(walk->arena, (const void *)walk->state.values,
                                       walk->table->assigned.count * sizeof(Expr *)),
                   domain};
}

static __isl_give isl_set *test(Walk *walk, __isl_keep isl_set *domain, Expr *value, bool truth)
{
    Affine affine = {.table = walk->table, .domain = domain, .cautious = !walk->is_checking};
    return isl_set_coalesce(
        isl_set_intersect(affine_test(&affine, value, truth), isl_set_copy(domain)));
}

/* Some unknown part of `domain`. */
static __isl_give isl_set *perhaps(Walk *walk, __isl_keep isl_set *domain)
{
    return test(walk, domain, opaque(walk, "taken", &type_int), true);
}

static __isl_give isl_set *where(Walk *walk, Expr *value, bool truth)
{
    isl_set *set = test(walk, walk->state.domain, value, truth);
    if (affine_is_simple(set))
        return set;
    isl_set_free(set);
    return perhaps(walk, walk->state.domain);
}

static Expr *evaluate(Walk *walk, Expr *expr);

static Expr *truth_of(Walk *walk, Expr *expr)
{
    Expr *value = evaluate(walk, expr);
    return value ? value : opaque(walk, "test", &type_int);
}

static Expr *evaluate_where(Walk *walk, Expr *expr, Expr *condition, bool truth)
{
    isl_set *domain = walk->state.domain;
    if (ir_loads(expr))
        walk->state.domain = where(walk, condition, truth);
    Expr *value = evaluate(walk, expr);
    if (walk->state.domain != domain || ir_loads(expr))
        isl_set_free(walk->state.domain);
    walk->state.domain = domain;
    return value;
}

/* A copy of the node with other operands. */
static Expr *rebuilt(Walk *walk, const Expr *expr, Expr *const *args)
{
    Expr *copy = arena_copy(walk->arena, expr, sizeof *expr);
    copy->arg = (Expr **)arena_copy(walk->arena, (const void *)args, expr->arity * sizeof(Expr *));
    copy->value = NULL;
    copy->read = copy->write = NULL;
    return copy;
}

static Expr *locate(Walk *walk, Expr *lvalue)
{
    if (lvalue->kind == EXPR_VAR)
        return ir_var(walk->arena, lvalue->var);
    Expr *base = lvalue->arg[0], *args[2] = {NULL, NULL};
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER) {
        refuse(walk->refusal, REASON_UNSUPPORTED, lvalue->location,
               arena_printf(walk->arena, "'%s' as an object", print_brief(walk->arena, lvalue)));
        return opaque(walk, "object", lvalue->type);
    }
    args[0] = base->type->kind == TYPE_POINTER ? evaluate(walk, base) : locate(walk, base);
    if (lvalue->kind == EXPR_INDEX)
        args[1] = evaluate(walk, lvalue->arg[1]);
    return rebuilt(walk, lvalue, args);
}

static Expr *with_origin(Walk *walk, Expr *value, const Expr *origin, Expr *replacement)
{
    if (value == origin)
        return replacement;
    Expr *copy = rebuilt(walk, value, value->arg);
    copy->arg[0] = with_origin(walk, value->arg[0], origin, replacement);
    return copy;
}

static Access *refer(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write);

/* (t % 2 ? a : b)[i] is a reference to each array. */
static void refer_to_both(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write)
{
    Expr *select = arrays_origin(place);
    isl_set *domain = walk->state.domain;
    for (int truth = 0; truth < 2; truth++) {
        walk->state.domain = domain;
        walk->state.domain = where(walk, select->arg[0], truth);
        refer(walk, expr, with_origin(walk, place, select, select->arg[2 - truth]), bytes,
              is_write);
        isl_set_free(walk->state.domain);
    }
    walk->state.domain = domain;
}

/* Returns NULL unless the reference is exactly one access. */
static Access *refer(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write)
{
    Expr *origin = arrays_origin(place);
    if (origin->kind == EXPR_INT ||
        (origin->kind == EXPR_VAR && table_is_constant(walk->table, origin->var)))
        return NULL;
    if (origin->kind == EXPR_SELECT) {
        refer_to_both(walk, expr, place, bytes, is_write);
        return NULL;
    }
    Access *access = NEW(walk->arena, Access, .statement = walk->statement, .expr = expr,
                         .is_write = is_write, .domain = isl_set_copy(walk->state.domain),
                         .partial = place->kind == EXPR_MEMBER && place->field->bits >= 0);
    PUSH(walk->arena, walk->statement->accesses, access);
    PUSH(walk->arena, walk->references.all, (Reference){access, place, bytes});
    return access;
}

static Expr *load(Walk *walk, Expr *lvalue)
{
    lvalue->read = refer(walk, lvalue, locate(walk, lvalue), NULL, false);
    if (!is_tracked(lvalue->type))
        return NULL;
    Symbol *symbol = opaque_symbol(walk, "loaded", lvalue->type);
    symbol->load = lvalue->read;
    return ir_var(walk->arena, symbol->var);
}

static Expr *value_of(Walk *walk, Expr *use)
{
    Expr **value = slot(walk, &walk->state, use->var);
    if (!is_tracked(use->type))
        return NULL;
    if (value && !*value)
        *value = opaque(walk, use->var->name, use->type);
    use->value = value ? *value : NULL;
    return value ? *value : ir_var(walk->arena, use->var);
}

/* memset and memcpy touch a range of bytes, and a helper one element or any. Reads come first. */
static void refer_through_arguments(Walk *walk, const Expr *call, Expr *const *args)
{
    Arena *arena = walk->arena;
    bool is_helper = ir_calls(call, BUILTIN_NONE);

    for (int writes = 0; writes < 2; writes++)
        for (size_t i = 0; i < call->arity; i++) {
            Effect effect = ir_effect(call, i);
            if (!(writes ? effect.writes : effect.reads))
                continue;
            const Type *element =
                is_helper && args[i]->type->base->size > 0 ? args[i]->type->base : &type_char;
            Expr *index = is_helper && !effect.pointee_only ? opaque(walk, "anywhere", &type_long)
                                                            : ir_long(arena, 0);
            Expr *place =
                ir_expr(arena, EXPR_INDEX, element, 2,
                        (Expr *[]){ir_cast(arena, type_pointer(arena, element), args[i]), index});
            size_t first = walk->statement->accesses.count;
            refer(walk, call->arg[i], place, is_helper ? NULL : args[2], writes);
            for (; first < walk->statement->accesses.count; first++)
                walk->statement->accesses.at[first]->partial = is_helper;
            walk->table->has_effects |= is_helper && writes;
        }
}

static Expr *operate(Walk *walk, Expr *expr)
{
    Expr **args = (Expr **)arena_alloc(walk->arena, expr->arity * sizeof(Expr *));
    bool is_logical = expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR;
    bool is_known = expr->kind != EXPR_CALL;

    for (size_t i = 0; i < expr->arity; i++) {
        if (i == 0 && (is_logical || expr->kind == EXPR_SELECT))
            args[i] = truth_of(walk, expr->arg[i]);
        else if (is_logical || expr->kind == EXPR_SELECT)
            args[i] =
                evaluate_where(walk, expr->arg[i], args[0], i == 1 && expr->op != OP_LOGICAL_OR);
        else
            args[i] = evaluate(walk, expr->arg[i]);
        is_known &= args[i] != NULL;
    }
    if (expr->kind == EXPR_CALL)
        refer_through_arguments(walk, expr, args);
    if (!is_tracked(expr->type))
        return NULL;
    return is_known ? rebuilt(walk, expr, args) : opaque(walk, "result", expr->type);
}

/* Records what `expr` reads. Returns its value, or NULL if it is not an integer or a pointer. */
static Expr *evaluate(Walk *walk, Expr *expr)
{
    if (ir_is_memory(expr))
        return load(walk, expr);
    if (expr->kind == EXPR_VAR)
        return value_of(walk, expr);
    if (expr->kind == EXPR_ADDRESS)
        return rebuilt(walk, expr, (Expr *[]){locate(walk, expr->arg[0])});
    return operate(walk, expr);
}

static void bind(Walk *walk, State *state, const Var *var, Expr *value)
{
    if (value && ir_subexprs(walk->arena, value).count > VALUE_SIZE_LIMIT)
        value = opaque(walk, var->name, var->type);
    *slot(walk, state, var) = value;
}

static void begin_statement(Walk *walk, Stmt *stmt)
{
    Table *table = walk->table;
    Statement *statement = NEW(walk->arena, Statement, .stmt = stmt, .loop = walk->loop,
                               .domain = isl_set_copy(walk->state.domain));
    statement->exact = !table_has_opaque(statement->domain);
    statement->id = isl_id_alloc(
        table->isl, arena_printf(walk->arena, "S%zu", table->statements.count), statement);
    PUSH(walk->arena, table->statements, statement);
    g_hash_table_insert(table->index, stmt, statement);
    walk->statement = statement;
}

static Expr *allocation_in(Expr *expr)
{
    if (expr->kind == EXPR_CAST)
        expr = expr->arg[0];
    return ir_calls(expr, BUILTIN_MALLOC) || ir_calls(expr, BUILTIN_CALLOC) ||
                   ir_calls(expr, BUILTIN_STACK)
               ? expr
               : NULL;
}

static void walk_assignment(Walk *walk, Stmt *stmt)
{
    Var *var = ir_scalar_target(stmt);
    Expr *value = evaluate(walk, stmt->expr), *allocation = allocation_in(stmt->expr);

    if (var && allocation) {
        Symbol *symbol = opaque_symbol(walk, var->name, var->type);
        symbol->allocated = true;
        stmt->target->value = value = ir_var(walk->arena, symbol->var);
        if (!ir_calls(allocation, BUILTIN_STACK))
            PUSH(walk->arena, walk->allocations, walk->statement);
    } else if (allocation) {
        refuse(walk->refusal, REASON_ALLOCATION, stmt->location,
               print_brief(walk->arena, allocation));
    }
    if (var)
        bind(walk, &walk->state, var, value);
    else
        stmt->target->write = refer(walk, stmt->target, locate(walk, stmt->target), NULL, true);
}

/* Memory may be freed only by the iteration that allocated it, and always must be. */
static void walk_free(Walk *walk, Stmt *stmt)
{
    const Expr *origin = arrays_origin(evaluate(walk, stmt->expr->arg[0]));
    FOR_EACH (allocation, walk->allocations)
        if (allocation && ir_equal(allocation->stmt->target->value, origin) &&
            allocation->loop == walk->loop &&
            isl_set_is_subset(allocation->domain, walk->state.domain) == isl_bool_true) {
            *allocation_at = NULL;
            return;
        }
    refuse(walk->refusal, REASON_CALL, stmt->location, "free");
}

/* A condition on invariants that keeps control out of `set`, if the guard can be expected to pass.
 */
static Expr *rule_out(Walk *walk, __isl_take isl_set *set)
{
    bool is_opaque = table_has_opaque(set);
    set = isl_set_coalesce(isl_set_remove_divs(table_project(set, NULL, NULL)));
    bool is_possible = isl_set_is_empty(set) == isl_bool_true ||
                       (!is_opaque && isl_set_plain_is_universe(set) == isl_bool_false);
    Expr *condition =
        is_possible ? ir_unary(walk->arena, OP_NOT, bounds_condition(walk->table, set)) : NULL;
    isl_set_free(set);
    return condition;
}

static void walk_trap(Walk *walk, Stmt *stmt)
{
    Expr *condition = rule_out(walk, isl_set_copy(walk->state.domain));
    if (condition)
        PUSH(walk->arena, walk->table->conditions, condition);
    else
        refuse(walk->refusal, REASON_EARLY_EXIT, stmt->location, "an error exit");
    *stmt = (Stmt){.kind = STMT_BLOCK};
}

static void walk_print(Walk *walk, Expr *call)
{
    walk->table->has_effects = true;
    for (size_t i = 0; i < call->arity; i++)
        if (call->arg[i]->type->kind != TYPE_POINTER)
            evaluate(walk, call->arg[i]);
}

/* Merges `other` into the current state. `selector` is nonzero where control comes from there. */
static void join(Walk *walk, State other, Expr *selector)
{
    State *state = &walk->state;
    if (!other.domain)
        return;
    if (!state->domain) {
        *state = other;
        return;
    }
    FOR_EACH (var, walk->table->assigned) {
        Expr *mine = *slot(walk, state, var), *theirs = *slot(walk, &other, var);
        if (!theirs || mine == theirs || ir_equal(mine, theirs))
            continue;
        selector = selector ? selector : opaque(walk, "jumped", &type_int);
        bind(walk, state, var,
             mine ? ir_expr(walk->arena, EXPR_SELECT, var->type, 3,
                            (Expr *[]){selector, theirs, mine})
                  : theirs);
    }
    state->domain = isl_set_coalesce(isl_set_union(state->domain, other.domain));
    if (!affine_is_simple(state->domain)) {
        isl_set_free(state->domain);
        state->domain = walk->loop ? perhaps(walk, walk->loop->domain)
                                   : isl_set_universe(isl_space_unit(walk->table->isl));
    }
}

static void land(Walk *walk, size_t since, StmtKind kind, const Var *label)
{
    for (size_t i = since; i < walk->jumps.count; i++) {
        Jump *jump = &walk->jumps.at[i];
        if (jump->stmt->kind == kind && jump->stmt->var == label) {
            join(walk, jump->state, NULL);
            jump->state.domain = NULL;
        }
    }
}

static void walk_stmt(Walk *walk, Stmt *stmt);

static void walk_if(Walk *walk, Stmt *stmt)
{
    Expr *condition = truth_of(walk, stmt->expr);
    isl_set *entry = walk->state.domain;
    walk->is_checking = ir_has_call(walk->arena, stmt, BUILTIN_TRAP);
    State other = fork_state(walk, where(walk, condition, false));
    walk->state.domain = where(walk, condition, true);
    walk->is_checking = false;
    walk_stmt(walk, stmt->body);
    State taken = walk->state;
    walk->state = other;
    walk_stmt(walk, stmt->other);
    join(walk, taken, condition);
    if (!ir_jumps_out(walk->arena, stmt)) {
        isl_set_free(walk->state.domain);
        walk->state.domain = isl_set_copy(entry);
    }
    isl_set_free(entry);
}

/* The value on entering the loop of `expr`, which is about variables. */
static Expr *on_entry(Walk *walk, const Expr *expr)
{
    return evaluate(walk, ir_clone_expr(walk->arena, expr));
}

/* The value of a variable that the loop changes only by adding to it is its first value plus an
 * unknown. That keeps a pointer in its object, and a count of `if (...) n++` within its bounds. */
static Expr *drifted(Walk *walk, const Loop *loop, Var *var, Expr *start, Expr *iterations)
{
    Arena *arena = walk->arena;
    Drift drift = induction_drift(arena, loop->stmt, var);
    bool is_pointer = var->type->kind == TYPE_POINTER;

    if (!start || !drift.only_adds || (!is_pointer && drift.direction == 0))
        return opaque(walk, var->name, var->type);
    Symbol *distance = opaque_symbol(walk, var->name, &type_long);
    if (drift.direction != 0)
        distance->range = isl_pw_aff_nonneg_set(symbol_affine(walk->table, distance));
    iterations = iterations ? iterations : ir_var(arena, loop->trips->var);
    if (drift.direction != 0 && drift.fastest > 0) {
        Affine affine = {.table = walk->table, .domain = loop->entry, .cautious = true};
        isl_pw_aff *limit = affine_value(
            &affine, ir_binary(arena, OP_MUL, ir_long(arena, drift.fastest), iterations));
        distance->range = isl_set_intersect(
            distance->range, isl_pw_aff_le_set(symbol_affine(walk->table, distance), limit));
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
                      : opaque(walk, "phase", &type_long);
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
    State state = fork_state(walk, NULL);
    FOR_EACH (var, assigned) {
        const Scalar *scalar = scalars_find(&loop->scalars, var);
        Expr *start = *slot(walk, &entry, var), *value = NULL;
        Expr *stride = scalar && scalar->stride ? on_entry(walk, scalar->stride) : NULL;
        if (start && stride && iterations && table_is_invariant(walk->table, stride))
            value = induction_after(arena, scalar, start, stride, iterations);
        else if (scalar && scalar->cycle.count > 0)
            value = in_cycle(walk, scalar->cycle, iterations);
        else if (scalar && is_tracked(var->type))
            value = drifted(walk, loop, var, start, iterations);
        bind(walk, &state, var, value);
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
        bind(walk, &state, primary->var,
             induction_after(arena, primary, ir_long(arena, 0), ir_long(arena, 1), counter));
    return state;
}

/* { first <= counter < end + beyond } where the loop is reached. */
static __isl_give isl_set *counter_range(Walk *walk, const Loop *loop, Expr *end, int64_t beyond)
{
    Arena *arena = walk->arena;
    Affine affine = {.table = walk->table, .domain = loop->entry};
    isl_pw_aff *counter = symbol_affine(walk->table, loop->counter);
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

/* Where the condition holds, as far as that is a matter of symbols that outlive an iteration. */
static __isl_give isl_set *where_condition_holds(Walk *walk, Loop *loop, bool *rejected)
{
    Affine affine = {.table = walk->table, .domain = walk->state.domain};
    isl_set *holds = affine_test(&affine, truth_of(walk, loop->stmt->expr), true);
    *rejected = affine.rejected;
    return isl_set_intersect(holds, isl_set_copy(walk->state.domain));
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
                            ? rule_out(walk, test(walk, entry.domain, condition, false))
                            : NULL;
        if (!condition)
            return NULL;
        PUSH(arena, requirements, condition);
    }
    Expr *trips = on_entry(walk, count.trips);
    Expr *end = simplified(walk, ir_binary(arena, OP_ADD, loop->first, trips));

    /* Converting the condition at each of its tests, the last included, yields the assumptions. */
    bool rejected = false;
    walk->loop = loop;
    walk->state = (State){top.values,
                          counter_range(walk, loop, ir_binary(arena, OP_MAX, end, loop->first), 1)};
    isl_set_free(where_condition_holds(walk, loop, &rejected));
    isl_set_free(walk->state.domain);
    if (rejected)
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
    isl_set *possible = isl_pw_aff_nonneg_set(symbol_affine(walk->table, count));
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
        begin_statement(walk, stmt);
        isl_set *holds = test(walk, loop->holds, truth_of(walk, stmt->expr), true);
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
            jump->state.domain = perhaps(walk, entry.domain);
        }
        bypassed |= escapes;
    }
    walk->state = advance(walk, loop, entry, trips);
    walk->state.domain = bypassed ? perhaps(walk, entry.domain) : isl_set_copy(entry.domain);
    isl_set_free(entry.domain);
}

static void record_recurrences(Walk *walk, Loop *loop, const State states[3])
{
    FOR_EACH (scalar, loop->scalars) {
        Var *var = scalar.var;
        Recurrence recurrence = {*slot(walk, &states[0], var), *slot(walk, &states[1], var),
                                 *slot(walk, &states[2], var), *slot(walk, &walk->state, var)};
        if (scalar.role == SCALAR_CARRIED && var->type->kind == TYPE_INT && !loop->exits_early &&
            recurrence.start && recurrence.next)
            PUSH(walk->arena, loop->recurrences, recurrence);
    }
}

static void walk_loop(Walk *walk, Stmt *stmt)
{
    size_t since = walk->jumps.count;
    Loop *loop = begin_loop(walk, stmt);
    State entry = walk->state;

    if (loop->depth >= DEPTH_LIMIT) {
        refuse(walk->refusal, REASON_LIMIT, stmt->location, "nesting");
        return;
    }
    enter_loop(walk, loop, entry);
    State top = fork_state(walk, NULL);
    walk_stmt(walk, stmt->body);
    land(walk, since, STMT_CONTINUE, NULL);
    walk_stmt(walk, stmt->other);
    if (stmt->tests_last && !loop->end && stmt->expr && walk->state.domain) {
        begin_statement(walk, stmt);
        evaluate(walk, stmt->expr);
    }
    State bottom = walk->state;
    leave_loop(walk, loop, entry, since);
    record_recurrences(walk, loop, (State[]){entry, top, bottom});
}

static void walk_simple(Walk *walk, Stmt *stmt)
{
    begin_statement(walk, stmt);
    if (stmt->kind == STMT_IF)
        walk_if(walk, stmt);
    else if (stmt->kind == STMT_ASSIGN)
        walk_assignment(walk, stmt);
    else if (ir_calls(stmt->expr, BUILTIN_FREE))
        walk_free(walk, stmt);
    else if (ir_calls(stmt->expr, BUILTIN_PRINT))
        walk_print(walk, stmt->expr);
    else
        evaluate(walk, stmt->expr);
}

static void walk_stmt(Walk *walk, Stmt *stmt)
{
    if (!stmt || walk->refusal->reason != REASON_NONE)
        return;
    if (walk->references.all.count > REFERENCE_LIMIT)
        refuse(walk->refusal, REASON_LIMIT, walk->table->nest->loop->location, "memory references");
    if (stmt->kind == STMT_LABEL) {
        land(walk, 0, STMT_GOTO, stmt->var);
    } else if (stmt->kind == STMT_DECL) {
        bind(walk, &walk->state, stmt->var, NULL);
        PUSH(walk->arena, walk->references.locals, (Declaration){stmt->var, walk->loop});
    } else if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (child, stmt->list)
            walk_stmt(walk, child);
    } else if (!walk->state.domain) {
        *stmt = (Stmt){.kind = STMT_BLOCK}; /* unreachable */
    } else if (stmt->kind == STMT_EXPR && ir_calls(stmt->expr, BUILTIN_TRAP)) {
        walk_trap(walk, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        walk_loop(walk, stmt);
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EXPR) {
        walk_simple(walk, stmt);
    } else {
        PUSH(walk->arena, walk->jumps, (Jump){stmt, fork_state(walk, walk->state.domain)});
        walk->state.domain = NULL;
    }
}

/* A variable that the nest assigns needs a second one to remember its first value. */
static void start(Walk *walk)
{
    Table *table = walk->table;
    VarList exposed = scalars_exposed(walk->arena, table->nest->body);

    walk->state.values = (Expr **)arena_alloc(walk->arena, table->assigned.count * sizeof(Expr *));
    walk->state.domain = isl_set_universe(isl_space_unit(table->isl));
    FOR_EACH (var, exposed)
        if (is_tracked(var->type) && vars_contain(&table->assigned, var)) {
            Symbol *first = symbol_new(table, SYMBOL_INVARIANT, NULL,
                                       arena_printf(walk->arena, "first_%s", var->name), var->type);
            first->definition = ir_var(walk->arena, var);
            bind(walk, &walk->state, var, ir_var(walk->arena, first->var));
        }
}

static Table *new_table(Arena *arena, isl_ctx *isl, Nest *nest)
{
    return NEW(arena, Table, .arena = arena, .isl = isl, .nest = nest,
               .index = g_hash_table_new(NULL, NULL));
}

static Table *fill(Table *table, Refusal *refusal)
{
    Arena *arena = table->arena;
    isl_ctx *isl = table->isl;
    Nest *nest = table->nest;
    Walk walk = {.table = table, .arena = arena, .refusal = refusal};

    start(&walk);
    walk_stmt(&walk, nest->body);
    isl_set_free(walk.state.domain);
    FOR_EACH (jump, walk.jumps)
        isl_set_free(jump.state.domain);
    FOR_EACH (allocation, walk.allocations)
        if (allocation)
            refuse(refusal, REASON_ALLOCATION, allocation->stmt->location,
                   print_brief(arena, allocation->stmt->expr));
    if (refusal->reason == REASON_NONE && isl_ctx_last_error(isl) == isl_error_none)
        arrays_build(table, &walk.references, refusal);
    if (isl_ctx_last_error(isl) != isl_error_none)
        refuse(refusal, REASON_LIMIT, nest->loop->location, "analysis effort");
    return refusal->reason == REASON_NONE ? table : table_free(table);
}

Table *table_build(Arena *arena, isl_ctx *isl, Nest *nest, Refusal *refusal)
{
    Table *table = new_table(arena, isl, nest);
    hoist_invariants(table);
    return fill(table, refusal);
}

static void inherit_guard(Table *table, const Table *old)
{
    FOR_EACH (symbol, old->symbols)
        if (symbol->kind == SYMBOL_INVARIANT) {
            symbol->id = isl_id_copy(symbol->id);
            PUSH(table->arena, table->symbols, symbol);
            g_hash_table_insert(table->index, symbol->var, symbol);
        }
    FOR_EACH (assumption, old->assumptions) {
        assumption.subscripts = isl_set_copy(assumption.subscripts);
        PUSH(table->arena, table->assumptions, assumption);
    }
    FOR_EACH (condition, old->conditions)
        PUSH(table->arena, table->conditions, condition);
}

/* The guard vouches for the rows of an array only in the shape that the original gave it. */
static bool is_guarded(const Table *original, const Array *array)
{
    FOR_EACH (known, original->arrays) {
        bool same = ir_equal(known->base, array->base) && known->row_dims == array->row_dims &&
                    known->strides.count == array->strides.count;
        for (size_t d = 0; same && d < array->strides.count; d++)
            same = ir_equal(known->strides.at[d], array->strides.at[d]);
        if (same)
            return true;
    }
    return array->strides.count == 1 && !array->table;
}

Table *table_revise(const Table *old, Nest *nest)
{
    Table *table = new_table(old->arena, old->isl, nest);
    ExprList exprs = ir_exprs_in(table->arena, nest->body);

    FOR_EACH (expr, exprs) {
        expr->value = NULL;
        expr->read = expr->write = NULL;
    }
    inherit_guard(table, old);
    table->original = old->original ? old->original : old;
    table->free = old->free;
    table->inputs = old->inputs;
    table->constants = old->constants;
    table->assigned = ir_assigned_vars(table->arena, nest->body);
    if (!fill(table, &(Refusal){0}))
        return NULL;
    FOR_EACH (array, table->arrays)
        if (!is_guarded(table->original, array))
            return table_free(table);
    return table;
}
