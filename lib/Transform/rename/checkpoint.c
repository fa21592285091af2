/* Scalars that carry values between iterations, when finding them is a small part of the work: a
 * random seed, x += h, a running offset, the previous element. A first pass runs only their slice,
 * and records their values at the start of each block. Then the blocks are independent:
 *
 *     for each block b: { saved[b] = s; slice of b's iterations }
 *     for each block b: { s = saved[b]; b's iterations }
 *
 * A wrap-around scalar forgets its past, so the first pass skips to the end of each block. For a
 * linear recurrence, the first pass is a scan (scan.c). */
#include "Transform/rename/rewrite.h"

#include "Partition/work.h"

enum {
    MAX_MEMORY = 8,
    /* A floating scan runs on one rank too. It makes up for its second pass only if its blocks are
     * so short that the processor overlaps their chains of operations. */
    MAX_FLOATING_BLOCK = 24,
};

/* The share of the work that rank 0 may repeat alone. */
#define SERIAL_SHARE 0.5

static bool is_top_level(const Stmt *loop, const Stmt *stmt)
{
    FOR_EACH (child, loop->body->list)
        if (child == stmt)
            return true;
    FOR_EACH (child, loop->other->list)
        if (child == stmt)
            return true;
    return false;
}

/* Runs the slice once over `stale`, the variables that still depend on the state on entry. Fails
 * if it does more with one than copy it, which might trap on a value from the wrong iteration. */
static bool flush_once(const Slice *slice, VarList *stale)
{
    Arena *arena = slice->rewrite->arena;
    Stmt *loop = slice->rewrite->loop->stmt;
    StmtList stmts = ir_stmts_in(arena, loop);

    FOR_EACH (stmt, stmts) {
        Var *var = ir_scalar_target(stmt);
        if (!slice_has(slice, stmt))
            continue;
        bool inherits = var && ir_mentions_any(stmt->expr, stale);
        if (!var || !is_top_level(loop, stmt) || (inherits && stmt->expr->kind != EXPR_VAR))
            return false;
        VarList rest = {0};
        FOR_EACH (other, *stale)
            if (other != var)
                PUSH(arena, rest, other);
        if (inherits)
            PUSH(arena, rest, var);
        *stale = rest;
    }
    return true;
}

/* How many iterations it takes the state to forget its past; 0 if it may never. */
static int64_t memory_of(const Slice *slice)
{
    VarList stale = slice_state(slice);
    for (int64_t iterations = 1; iterations <= MAX_MEMORY && flush_once(slice, &stale);
         iterations++)
        if (stale.count == 0)
            return iterations;
    return 0;
}

static double share_of_work(const Slice *slice)
{
    const Rewrite *r = slice->rewrite;
    Stmt *body = r->loop->stmt->body;
    StmtList stmts = ir_stmts_in(r->arena, body), rest = {0};

    FOR_EACH (stmt, stmts)
        if (stmt->kind != STMT_BLOCK && !slice_has(slice, stmt))
            PUSH(r->arena, rest, stmt);
    return 1 - work_guess(work_of(r->table, body, &rest, 0)) /
                   work_guess(work_of(r->table, body, NULL, 0));
}

static bool leaves_something(const Slice *slice)
{
    StmtList stmts = ir_stmts_in(slice->rewrite->arena, slice->rewrite->loop->stmt->body);
    FOR_EACH (stmt, stmts) {
        const Var *var = ir_scalar_target(stmt);
        const Scalar *scalar = scalars_find(&slice->rewrite->loop->scalars, var);
        if ((stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EXPR) && !slice_has(slice, stmt) &&
            (!var || (scalar && scalar->role != SCALAR_INDUCTION)))
            return true;
    }
    return false;
}

static bool is_worthwhile(const Slice *slice)
{
    VarList state = slice_state(slice);
    FOR_EACH (var, state)
        if (var->type->kind == TYPE_POINTER)
            return false;
    return !slice->failed && leaves_something(slice) &&
           (memory_of(slice) || scan_applies(slice) || share_of_work(slice) <= SERIAL_SHARE);
}

/* The slice of as many carried scalars as are worth it. The others are left to ordered replay. */
static Slice choose_slice(const Rewrite *r)
{
    Slice chosen = slice_begin(r);
    FOR_EACH (scalar, r->loop->scalars) {
        if (scalar.role != SCALAR_CARRIED)
            continue;
        Slice wider = chosen; /* only ever appends, so `chosen` stays valid */
        slice_add_variable(&wider, scalar.var);
        if (is_worthwhile(&wider))
            chosen = wider;
    }
    return chosen;
}

/* `memory` is the number of iterations to run at the end of each block. */
static void record_blocks(Rewrite *r, const Slice *slice, int64_t size, int64_t memory,
                          VarList saved)
{
    Arena *arena = r->arena;
    VarList state = slice_state(slice);
    Block block = rewrite_blocks(r, size, false);

    for (size_t i = 0; i < state.count; i++)
        ir_append(arena, block.body,
                  ir_assign(arena, rewrite_element(r, saved.at[i], block.index),
                            ir_var(arena, state.at[i])));
    Expr *start = rewrite_combine(r, OP_ADD, block.lower, ir_long(arena, size - memory));
    rewrite_range(r, block.body, slice_extract(slice, NULL, NULL),
                  rewrite_combine(r, OP_MIN, start, r->loop->end), block.upper);
}

static void resume_blocks(Rewrite *r, VarList state, int64_t size, VarList saved)
{
    Block block = rewrite_blocks(r, size, true);
    for (size_t i = 0; i < state.count; i++)
        ir_append(r->arena, block.body,
                  ir_set(r->arena, state.at[i], rewrite_element(r, saved.at[i], block.index)));
    rewrite_range(r, block.body, rewrite_copy(r), block.lower, block.upper);
}

const char *rewrite_checkpoint(Rewrite *r)
{
    Arena *arena = r->arena;
    Slice slice = choose_slice(r);
    VarList state = slice_state(&slice), saved = {0};
    const char *names = NULL;

    if (state.count == 0)
        return NULL;
    int64_t size = rewrite_block_size(r), memory = memory_of(&slice);
    bool scans = !memory && scan_applies(&slice);
    FOR_EACH (var, state)
        r->regroups |= scans && var->type->kind == TYPE_FLOAT;
    size = r->regroups ? MIN(size, MAX_FLOATING_BLOCK) : size;
    FOR_EACH (var, state) {
        names = names ? arena_printf(arena, "%s, %s", names, var->name) : var->name;
        PUSH(arena, saved,
             rewrite_scratch(r, arena_printf(arena, "%s_at_block", var->name), var->type,
                             rewrite_block_count(r, size)));
    }
    if (scans)
        scan_blocks(r, &slice, size, saved);
    else
        record_blocks(r, &slice, size, memory ? MIN(memory, size) : size, saved);
    resume_blocks(r, state, size, saved);
    return arena_printf(arena, "%s of %s",
                        scans    ? "scan"
                        : memory ? "wrap-around"
                                 : "checkpointing",
                        names);
}
