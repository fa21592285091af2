/* Packs the rows that each lane sweeps again and again, such as a point that is compared with many
 * others. The copy is an array of the iteration's own, so lanes then load it as vectors:
 *
 *     for (j...) for (d = 0; d < m; d++) ... a[i * m + d] ...
 * =>  for (d = 0; d < m; d++) row[d] = a[i * m + d];
 *     for (j...) for (d = 0; d < m; d++) ... row[d] ...
 */
#include "Transform/vectorize/gang.h"

enum { LEAST_REUSE = 4 };

typedef struct Sweep {
    Gang *gang;
    Stmt *loop;
    Counter counter;
    Expr *first;
    Stmt *fills; /* before the outer loop */
} Sweep;

static Expr *packed_element(const Sweep *sweep, Var *row, Var *counter)
{
    Arena *arena = sweep->gang->arena;
    return ir_index(
        arena, ir_var(arena, row),
        ir_binary(arena, OP_SUB, ir_var(arena, counter), ir_clone_expr(arena, sweep->first)));
}

static void pack(const Sweep *sweep, const Expr *lvalue)
{
    Arena *arena = sweep->gang->arena;
    Expr *end = ir_clone_expr(arena, sweep->counter.end), *original = ir_clone_expr(arena, lvalue);
    Expr *length =
        ir_binary(arena, OP_SUB, ir_clone_expr(arena, end), ir_clone_expr(arena, sweep->first));
    Expr *bytes = ir_binary(arena, OP_MUL, ir_binary(arena, OP_MAX, length, ir_long(arena, 0)),
                            ir_long(arena, lvalue->type->size));
    Var *row = arrays_new(sweep->gang, "row", lvalue->type, bytes);
    Var *counter = ir_temporary(arena, sweep->counter.var->name, sweep->counter.var->type);
    Stmt *copy =
        ir_assign(arena, packed_element(sweep, row, counter), ir_clone_expr(arena, lvalue));

    ir_substitute(arena, copy, sweep->counter.var, ir_var(arena, counter));
    ir_append(arena, sweep->fills, ir_decl(arena, row, NULL));
    Stmt *fill = ir_append_for(arena, sweep->fills, counter, ir_clone_expr(arena, sweep->first),
                               end, 1, copy);
    fill->frequency = sweep->loop->frequency;
    fill->text = "packing";
    PUSH(arena, sweep->gang->moving, row);
    ExprList nodes = ir_exprs_in(arena, sweep->loop->body);
    FOR_EACH (node, nodes)
        if (ir_equal(node, original))
            *node = *packed_element(sweep, row, sweep->counter.var);
}

static void pack_sweep(Gang *gang, Stmt *outer, size_t index, Stmt *fills)
{
    Arena *arena = gang->arena;
    Stmt *loop = outer->body->list.at[index];
    Sweep sweep = {gang, loop, trips_counter(arena, loop), .fills = fills};

    sweep.first =
        sweep.counter.var ? trips_start(arena, outer->body, index, sweep.counter.var) : NULL;
    if (!sweep.first || !gang_is_invariant(gang, sweep.first) ||
        !gang_is_invariant(gang, sweep.counter.end))
        return;
    ExprList loads = promote_steady_loads(arena, outer, loop->body, sweep.counter.var);
    FOR_EACH (load, loads)
        if (shape_lane_type(load->type) && shape_is_scattered(gang, load))
            pack(&sweep, load);
}

static bool pack_around(Stmt *loop, void *data)
{
    Gang *gang = data;
    Arena *arena = gang->arena;

    if (loop->kind != STMT_LOOP || !loop->expr || cost_trips(loop) < LEAST_REUSE)
        return !loop->ordered;
    Stmt *fills = ir_block(arena);
    for (size_t i = 0; i < loop->body->list.count; i++)
        if (loop->body->list.at[i]->kind == STMT_LOOP)
            pack_sweep(gang, loop, i, fills);
    if (fills->list.count == 0)
        return true;
    ir_append(arena, fills, arena_copy(arena, loop, sizeof *loop));
    *loop = *ir_if(arena, ir_clone_expr(arena, loop->expr), fills, NULL);
    loop->frequency = 1;
    return false;
}

void pack_rows(Gang *gang)
{
    ir_walk(gang->body, pack_around, gang);
}
