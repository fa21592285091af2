/* Executes statements symbolically (walk.h), and makes the table of what they did. */
#include "Dependence/bounds.h"
#include "Dependence/flat.h"
#include "Dependence/hoist.h"
#include "Dependence/walk.h"
#include "IR/print.h"

#include <isl/id.h>
#include <isl/space.h>

enum { REFERENCE_LIMIT = 2000, FLAT_ROUNDS = 3 };

void walk_begin_statement(Walk *walk, Stmt *stmt)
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

/* The bytes that `call` asks for, as a double; NULL unless they are the same throughout the nest.
 */
static Expr *walk_size(Walk *walk, const Expr *call)
{
    Arena *arena = walk->arena;
    Expr *bytes = NULL;
    bool is_invariant = true;
    for (size_t i = 0; i < call->arity; i++) {
        Expr *factor = walk_evaluate(walk, call->arg[i]);
        is_invariant &= table_is_invariant(walk->table, factor);
        factor = ir_cast(arena, &type_double, ir_speculative(arena, factor));
        bytes = bytes ? ir_binary(arena, OP_MUL, bytes, factor) : factor;
    }
    return is_invariant ? bytes : NULL;
}

/* No iteration keeps memory, so if the guard finds enough for every allocation, none fails. */
static Expr *walk_allocation(Walk *walk, Stmt *stmt, const Expr *call)
{
    Arena *arena = walk->arena;
    const Var *var = ir_scalar_target(stmt);
    Expr *bytes = walk_size(walk, call);
    Symbol *symbol = walk_symbol(walk, var->name, var->type);

    symbol->allocation = stmt;
    stmt->target->value = ir_var(arena, symbol->var);
    if (ir_calls(call, BUILTIN_STACK))
        return stmt->target->value;
    PUSH(arena, walk->allocations, walk->statement);
    if (bytes)
        walk->allocated =
            walk->allocated ? ir_binary(arena, OP_ADD, walk->allocated, bytes) : bytes;
    else if (call->recoverable)
        refuse(walk->refusal, REASON_RECOVERY, stmt->location, print_brief(arena, call));
    return stmt->target->value;
}

static void walk_assignment(Walk *walk, Stmt *stmt)
{
    Var *var = ir_scalar_target(stmt);
    Expr *allocation = allocation_in(stmt->expr);
    Expr *value = var && allocation ? walk_allocation(walk, stmt, allocation)
                                    : walk_evaluate(walk, stmt->expr);

    if (allocation && !var)
        refuse(walk->refusal, REASON_ALLOCATION, stmt->location,
               print_brief(walk->arena, allocation));
    if (var)
        walk_bind(walk, &walk->state, var, value);
    else
        stmt->target->write =
            walk_refer(walk, stmt->target, walk_locate(walk, stmt->target), NULL, true);
}

/* Memory may be freed only by the iteration that allocated it, and always must be. */
static void walk_free(Walk *walk, Stmt *stmt)
{
    const Expr *origin = arrays_origin(walk_evaluate(walk, stmt->expr->arg[0]));
    FOR_EACH (allocation, walk->allocations)
        if (allocation && ir_equal(allocation->stmt->target->value, origin) &&
            allocation->loop == walk->loop &&
            isl_set_is_subset(allocation->domain, walk->state.domain) == isl_bool_true) {
            *allocation_at = NULL;
            return;
        }
    refuse(walk->refusal, REASON_CALL, stmt->location, "free");
}

Expr *walk_rule_out(Walk *walk, __isl_take isl_set *set)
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
    Expr *condition = walk_rule_out(walk, isl_set_copy(walk->state.domain));
    if (condition) {
        PUSH(walk->arena, walk->table->conditions, condition);
        *stmt = (Stmt){.kind = STMT_BLOCK};
    } else {
        walk_begin_statement(walk, stmt);
        PUSH(walk->arena, walk->table->traps, stmt);
        walk->table->has_effects = true;
    }
}

static void walk_print(Walk *walk, Expr *call)
{
    walk->table->has_effects = true;
    for (size_t i = 0; i < call->arity; i++)
        if (call->arg[i]->type->kind != TYPE_POINTER)
            walk_evaluate(walk, call->arg[i]);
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
        Expr *mine = *walk_slot(walk, state, var), *theirs = *walk_slot(walk, &other, var);
        if (!theirs || mine == theirs || ir_equal(mine, theirs))
            continue;
        selector = selector ? selector : walk_opaque(walk, "jumped", &type_int);
        walk_bind(walk, state, var,
                  mine ? ir_expr(walk->arena, EXPR_SELECT, var->type, 3,
                                 (Expr *[]){selector, theirs, mine})
                       : theirs);
    }
    state->domain = isl_set_coalesce(isl_set_union(state->domain, other.domain));
    if (!affine_is_simple(state->domain)) {
        isl_set_free(state->domain);
        state->domain = walk->loop ? walk_perhaps(walk, walk->loop->domain)
                                   : isl_set_universe(isl_space_unit(walk->table->isl));
    }
}

void walk_land(Walk *walk, size_t since, StmtKind kind, const Var *label)
{
    for (size_t i = since; i < walk->jumps.count; i++) {
        Jump *jump = &walk->jumps.at[i];
        if (jump->stmt->kind == kind && jump->stmt->var == label) {
            join(walk, jump->state, NULL);
            jump->state.domain = NULL;
        }
    }
}

static void walk_if(Walk *walk, Stmt *stmt)
{
    Expr *condition = walk_truth(walk, stmt->expr);
    isl_set *entry = walk->state.domain;
    walk->is_checking = ir_has_call(walk->arena, stmt, BUILTIN_TRAP);
    State other = walk_fork(walk, walk_where(walk, condition, false));
    walk->state.domain = walk_where(walk, condition, true);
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

static void walk_simple(Walk *walk, Stmt *stmt)
{
    walk_begin_statement(walk, stmt);
    if (stmt->kind == STMT_IF)
        walk_if(walk, stmt);
    else if (stmt->kind == STMT_ASSIGN)
        walk_assignment(walk, stmt);
    else if (ir_calls(stmt->expr, BUILTIN_FREE))
        walk_free(walk, stmt);
    else if (ir_calls(stmt->expr, BUILTIN_PRINT))
        walk_print(walk, stmt->expr);
    else
        walk_evaluate(walk, stmt->expr);
}

void walk_stmt(Walk *walk, Stmt *stmt)
{
    if (!stmt || walk->refusal->reason != REASON_NONE)
        return;
    if (walk->references.all.count > REFERENCE_LIMIT)
        refuse(walk->refusal, REASON_LIMIT, walk->table->nest->loop->location, "memory references");
    if (stmt->kind == STMT_LABEL) {
        walk_land(walk, 0, STMT_GOTO, stmt->var);
    } else if (stmt->kind == STMT_DECL) {
        walk_bind(walk, &walk->state, stmt->var, NULL);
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
        PUSH(walk->arena, walk->jumps, (Jump){stmt, walk_fork(walk, walk->state.domain)});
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
        if (walk_tracks(var->type) && vars_contain(&table->assigned, var)) {
            Symbol *first = symbol_new(table, SYMBOL_INVARIANT, NULL,
                                       arena_printf(walk->arena, "first_%s", var->name), var->type);
            first->definition = ir_var(walk->arena, var);
            walk_bind(walk, &walk->state, var, ir_var(walk->arena, first->var));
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

    table->has_effects = nest->followed.count > 0;
    start(&walk);
    walk_stmt(&walk, nest->body);
    isl_set_free(walk.state.domain);
    FOR_EACH (jump, walk.jumps)
        isl_set_free(jump.state.domain);
    FOR_EACH (allocation, walk.allocations)
        if (allocation)
            refuse(refusal, REASON_ALLOCATION, allocation->stmt->location,
                   print_brief(arena, allocation->stmt->expr));
    if (walk.allocated && !table->original)
        PUSH(arena, table->conditions,
             IR_CALL(arena, ir_builtin(arena, "parcc_can_allocate", BUILTIN_RUNTIME, &type_int),
                     walk.allocated));
    if (refusal->reason == REASON_NONE && isl_ctx_last_error(isl) == isl_error_none)
        arrays_build(table, &walk.references, refusal);
    if (isl_ctx_last_error(isl) != isl_error_none)
        table_refuse_error(isl, refusal, nest->loop->location);
    return refusal->reason == REASON_NONE ? table : table_free(table);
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

/* An empty table for `nest`, with the invariants and the guard of `old`. */
static Table *successor(const Table *old, Nest *nest)
{
    Table *table = new_table(old->arena, old->isl, nest);
    ExprList exprs = ir_exprs_in(table->arena, nest->body);

    FOR_EACH (expr, exprs) {
        expr->value = NULL;
        expr->read = expr->write = NULL;
    }
    inherit_guard(table, old);
    table->free = old->free;
    table->inputs = old->inputs;
    table->constants = old->constants;
    table->write_back = old->write_back;
    table->assigned = ir_assigned_vars(table->arena, nest->body);
    return table;
}

Table *table_build(Arena *arena, isl_ctx *isl, Nest *nest, Refusal *refusal)
{
    Table *table = new_table(arena, isl, nest);
    hoist_invariants(table);
    table = fill(table, refusal);
    for (int round = 0; round < FLAT_ROUNDS && table && flat_split_loops(table); round++) {
        Table *old = table;
        table = fill(successor(old, nest), refusal);
        table_free(old);
    }
    return table;
}

Table *table_revise(const Table *old, Nest *nest)
{
    Table *table = successor(old, nest);
    table->original = old->original ? old->original : old;
    if (!fill(table, &(Refusal){0}))
        return NULL;
    FOR_EACH (array, table->arrays)
        if (!is_guarded(table->original, array))
            return table_free(table);
    return table;
}
