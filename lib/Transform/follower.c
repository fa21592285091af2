/* A box around x[col[k]] is all of x. If the region never writes col, rank 0 can run the slice that
 * computes the addresses instead, and send each node just what it reads. Likewise a node keeps
 * just what it writes, since the inspector gives each element to one rank. */
#include "Transform/follower.h"

#include "Dependence/bounds.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/touch.h"
#include "Transform/slice.h"

enum { SMALL_TABLE = 4096 }; /* bytes that may as well go whole */

typedef struct Follower {
    Slice slice;
    Var *sink;
} Follower;

static void report(Slice *slice, Stmt *block, const Access *access, Expr *address)
{
    Arena *arena = slice->arena;
    ir_append(arena, block,
              RUNTIME_STMT(arena, access->is_write ? "parcc_writes" : "parcc_reads",
                           ir_var(arena, ((Follower *)slice)->sink), address,
                           ir_long(arena, access->expr->type->size)));
}

/* Whether its subscripts come from memory, or start at a value that does, as in a sparse row. */
static bool is_indirect(const Split *split, const Access *access)
{
    for (const Loop *loop = access->statement->loop; loop != split->loop; loop = loop->parent)
        if (table_is_opaque(split->table, loop->first))
            return true;
    return !access->exact;
}

/* Whether a box around what the chunk reads may be far too large. */
static bool is_scattered(const Chunk *chunk, const Touch *touch)
{
    Table *table = chunk->split->table;
    const Access *access = touch->access;

    if (access->exact && !touch_is_conditional(access, chunk->split->loop))
        return false;
    isl_set *elements = touch_elements(table, chunk->step, touch);
    isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(elements));
    Box box = bounds_box(table, hull, false);
    isl_basic_set_free(hull);
    return !box.bounded || (is_indirect(chunk->split, access) &&
                            !ir_equal(box.ranges.at[0].first, box.ranges.at[0].last) &&
                            !ir_mentions(box.ranges.at[0].first, chunk->step->first) &&
                            !ir_mentions(box.ranges.at[0].last, chunk->step->first));
}

static bool is_read_of(const Touch *touch, const Array *array)
{
    return touch->access->array == array && !touch->access->is_write;
}

static bool is_read_indirectly(const Chunk *chunk, const Array *array)
{
    if (array->var && array->var->type->size >= 0 && array->var->type->size <= SMALL_TABLE)
        return false;
    FOR_EACH (touch, chunk->step->touches)
        if (is_read_of(touch_at, array) && !touch.followed && is_scattered(chunk, touch_at))
            return true;
    return false;
}

static bool is_written_whole(const Split *split, const Array *array)
{
    FOR_EACH (access, array->accesses)
        if (access->is_write && !touch_fills(access))
            return false;
    return arrays_contain(&split->inspected, array);
}

/* An access through a swapped pointer is a touch of each buffer. */
static void mark_followed(Step *step, const Array *array, bool writes)
{
    FOR_EACH (own, step->touches)
        FOR_EACH (touch, step->touches)
            touch_at->followed |= own.access->array == array && (writes || !own.access->is_write) &&
                                  touch.access->is_write == own.access->is_write &&
                                  touch.access->expr == own.access->expr;
}

/* Footprints run at odd times, so this must raise no exception and need no earlier iteration. */
static bool runs_alone(const Slice *slice)
{
    FOR_EACH (expr, slice->evaluated)
        if (expr->type->kind == TYPE_FLOAT || expr->type->kind == TYPE_COMPLEX ||
            expr->type->kind == TYPE_WIDE)
            return false;
    FOR_EACH (scalar, slice->split->loop->scalars)
        if (vars_contain(&slice->needed, scalar.var) && scalar.role != SCALAR_INDUCTION &&
            scalar.role != SCALAR_PRIVATE)
            return false;
    return true;
}

static bool reads_variables(const Slice *slice)
{
    FOR_EACH (array, slice->split->table->arrays)
        FOR_EACH (access, array->accesses)
            if (slice_evaluates(slice, access) &&
                !(array->var && array->var->is_const && array->var->storage != STORAGE_AUTO))
                return true;
    return false;
}

/* NULL unless the addresses can be had. */
static Stmt *follow(const Chunk *chunk, Array *array, bool reads_only)
{
    Follower follower = {{.split = chunk->split,
                          .arena = chunk->arena,
                          .arrays = {&array, 1, 1},
                          .reads_only = reads_only,
                          .report = report},
                         chunk->region->sink};
    Stmt *code = slice_of_chunk(&follower.slice, chunk);
    bool is_usable =
        follower.slice.moves && slice_is_faithful(&follower.slice) && runs_alone(&follower.slice);
    chunk->step->follows_variables |= is_usable && reads_variables(&follower.slice);
    return is_usable ? code : NULL;
}

/* One array after another, so that the runtime sees consecutive addresses where there are any. */
void follower_apply(Chunk *chunk)
{
    Step *step = chunk->step;
    FOR_EACH (array, chunk->split->table->arrays) {
        bool writes = is_written_whole(chunk->split, array);
        Stmt *code =
            writes || is_read_indirectly(chunk, array) ? follow(chunk, array, !writes) : NULL;
        if (!code)
            continue;
        step->follower = step->follower ? step->follower : ir_block(chunk->arena);
        ir_append(chunk->arena, step->follower, ir_clone_fresh(chunk->arena, code));
        mark_followed(step, array, writes);
    }
}
