/* A step has a second dimension if its body is one more parallel loop, with the same bounds in each
 * iteration:
 *
 *     for (i = first; i < end; i++)
 *         for (j = first_column; j < end_column; j++)
 */
#include "Transform/grid.h"

#include "Dependence/dependence.h"
#include "IR/query.h"
#include "Partition/touch.h"

/* Shorter rows are not worth cutting, and compilers make use of their constant length. */
enum { FEWEST_COLUMNS = 512 };

static bool is_fixed(const Table *table, const Expr *bound, const Loop *loop)
{
    return !table_is_opaque(table, bound) && !ir_mentions(bound, loop->counter->var);
}

static bool can_start_anywhere(const Table *table, const Loop *inner)
{
    int64_t trips = table_constant_trips(table, inner);
    FOR_EACH (scalar, inner->scalars)
        if (scalar.var != inner->primary && scalar.role != SCALAR_PRIVATE)
            return false;
    return inner->stmt->independent && inner->primary && !inner->exits_early &&
           (trips < 0 || trips >= FEWEST_COLUMNS) && is_fixed(table, inner->first, inner->parent) &&
           is_fixed(table, inner->end, inner->parent);
}

/* Whether each part of a row may run `stmt` for itself, whatever the other parts have done. */
static bool is_repeatable(const Table *table, const Loop *loop, const Stmt *stmt)
{
    if (!ir_scalar_target(stmt))
        return stmt->kind == STMT_DECL && type_is_scalar(stmt->var->type);
    const Statement *statement = table_statement(table, stmt);
    if (!statement) /* the chunk's own counter */
        return true;
    FOR_EACH (access, statement->accesses)
        FOR_EACH (other, access->array->accesses)
            if (other->is_write && loop_contains(loop, other->statement->loop) &&
                dependence_is_within(loop, access, other))
                return false;
    return true;
}

static bool has_free_cells(const Chunk *chunk)
{
    const Split *split = chunk->split;
    const Step *step = chunk->step;
    return !step->merge && !step->period && !step->inspector && !step->follower && !split->weak &&
           !split->speculates && split->copies.count == 0 &&
           !ir_has_call(chunk->arena, chunk->loop, BUILTIN_NONE);
}

/* NULL if there is none. */
static const Loop *loop_over_columns(const Chunk *chunk)
{
    const Split *split = chunk->split;
    StmtList body = chunk->loop->body->list;
    const Loop *inner = body.count > 0 ? table_loop(split->table, body.at[body.count - 1]) : NULL;

    if (!inner || !has_free_cells(chunk) || !can_start_anywhere(split->table, inner))
        return NULL;
    FOR_EACH (stmt, body)
        if (stmt != inner->stmt && !is_repeatable(split->table, split->loop, stmt))
            return NULL;
    FOR_EACH (stmt, chunk->loop->other->list)
        if (!is_repeatable(split->table, split->loop, stmt))
            return NULL;
    return inner;
}

static Symbol *new_bound(Table *table, Stmt *block, const char *name, const Expr *value)
{
    Arena *arena = table->arena;
    Var *var = ir_temporary(arena, name, &type_long);
    ir_append(arena, block, ir_decl(arena, var, ir_speculative(arena, value)));
    return table_parameter(table, var);
}

static void share_columns(Chunk *chunk, Stmt *host, const Loop *inner)
{
    Arena *arena = chunk->arena;
    Table *table = chunk->split->table;
    StmtList rest = host->list;
    Stmt *body = chunk->loop->body;
    Expr *counter = ir_var(arena, inner->primary);

    host->list = (StmtList){0};
    Share across = {inner->counter, new_bound(table, host, "first_column", inner->first),
                    new_bound(table, host, "end_column", inner->end)};
    FOR_EACH (stmt, rest)
        ir_append(arena, host, stmt);
    chunk->step->across = across;
    body->list.at[body->list.count - 1] =
        ir_set(arena, inner->primary, ir_var(arena, across.first->var));
    ir_append(arena, body, inner->stmt);
    inner->stmt->tests_last = false;
    inner->stmt->expr = ir_binary(arena, OP_LT, counter,
                                  ir_cast(arena, counter->type, ir_var(arena, across.end->var)));
}

void grid_apply(Chunk *chunk, Stmt *host)
{
    const Table *table = chunk->split->table;
    const Loop *loop = chunk->split->loop, *inner = loop_over_columns(chunk);
    Step *step = chunk->step;

    touch_cover(table, step->touches.at, step->touches.count, loop);
    step->sliding =
        !(table_is_invariant(table, loop->first) && table_is_invariant(table, loop->end)) &&
        touch_keeps_rows(step, NULL);
    if (inner)
        share_columns(chunk, host, inner);
}
