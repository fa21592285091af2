/* Chooses the loops to vectorize. Each independent loop is vectorized on trial, and is kept if its
 * estimated cost beats the best that its inner loops can do. */
#include "Transform/vectorize/gang.h"

#include <math.h>

enum { SHORT_TRIPS = 16, VECTORS_LIMIT = 4, INTERLEAVED_SIZE_LIMIT = 2400 };

static const double MARGIN = 0.8;  /* of the cost of scalar code */
static const double START_UP = 60; /* the latency of getting data into vectors and out again */

typedef struct Planner {
    Arena *arena;
    const Isa *isa;
    const Licence *licence;
    Vectorized *result;
} Planner;

/* The most vectors that an inner loop carries from one iteration to the next; -1 without one. */
static int64_t carried_vectors(const Gang *gang)
{
    StmtList stmts = ir_stmts_in(gang->arena, gang->body);
    int64_t most = -1;

    FOR_EACH (loop, stmts)
        if (loop->kind == STMT_LOOP) {
            VarList outer = ir_free_vars(gang->arena, loop);
            int64_t count = 0;
            FOR_EACH (var, outer)
                count += shape_of_var(gang, var).varies;
            most = MAX(most, count);
        }
    return most;
}

/* Whether an inner loop walks a separate stretch of memory for each lane. More such streams than
 * one vector has would evict each other from the cache. */
static bool has_stream_per_lane(const Gang *gang)
{
    StmtList stmts = ir_stmts_in(gang->arena, gang->body);

    FOR_EACH (loop, stmts) {
        bool is_hot = loop->kind == STMT_LOOP && !loop->text; /* as packing is not */
        ExprList nodes = ir_exprs_in(gang->arena, is_hot ? loop : NULL);
        FOR_EACH (node, nodes)
            if (ir_is_memory(node) && type_is_scalar(node->type) && shape_is_scattered(gang, node))
                return true;
    }
    return false;
}

/* Inner loops need several vectors in flight to hide latency. Without any, the processor overlaps
 * successive gangs by itself. */
static int64_t vectors_for(const Gang *gang, const Stmt *loop)
{
    enum { FULL_REGISTER_FILE = 32, SCRATCH_REGISTERS = 6 };
    int64_t registers = gang->isa->registers, carried = carried_vectors(gang);

    if (loop->vectors > 0)
        return MAX(1, loop->vectors * registers / FULL_REGISTER_FILE);
    if (carried < 0 || has_stream_per_lane(gang))
        return 1;
    int64_t size = (int64_t)ir_exprs_in(gang->arena, gang->body).count;
    int64_t vectors = VECTORS_LIMIT;
    while (vectors > 1 && vectors * size > INTERLEAVED_SIZE_LIMIT)
        vectors /= 2;
    while (vectors > 2 && vectors * carried > registers - SCRATCH_REGISTERS)
        vectors /= 2;
    return vectors;
}

/* Appends a loop over gangs, unless it would never run. */
static bool append_strip(Gang *gang, Stmt *block, Strip strip)
{
    if (strip.frequency == 0)
        return true;
    Stmt *wide = gang_widen(gang, strip);
    ir_append(gang->arena, block, wide ? x86_lower(gang->arena, gang->isa, wide) : NULL);
    return wide != NULL;
}

/* What whole gangs leave over goes to masked vectors, or to single vectors and the original loop.
 */
static Stmt *remainder_of(Gang *gang, const Stmt *loop, Strip whole, int64_t known_trips)
{
    Arena *arena = gang->arena;
    int64_t lanes = gang->isa->register_bytes / gang->width;
    int64_t rest = known_trips >= 0 ? known_trips % whole.lanes : (whole.lanes - lanes / 2) / 2 | 1;
    int64_t vectors = whole.lanes == lanes ? 0
                      : known_trips >= 0   ? rest / lanes
                                           : MAX(rest / lanes, 1);
    int64_t partial_vectors = vectors + (rest % lanes > 0);
    Stmt *masked = ir_block(arena), *plain = ir_block(arena), *scalar = ir_clone_fresh(arena, loop);

    scalar->frequency = (double)(rest % lanes);
    scalar->independent = false;
    append_strip(gang, plain, (Strip){lanes, whole.left, false, (double)vectors});
    ir_append(arena, plain, scalar->frequency > 0 ? scalar : NULL);
    bool can_mask =
        append_strip(gang, masked, (Strip){lanes, whole.left, true, (double)partial_vectors});
    return can_mask && cost_of(masked) < cost_of(plain) ? masked : plain;
}

static Stmt *strip_mine(Gang *gang, const Stmt *loop, int64_t known_trips)
{
    Arena *arena = gang->arena;
    int64_t lanes = gang->isa->register_bytes / gang->width, vectors = vectors_for(gang, loop);
    Var *left = ir_temporary(arena, "left", &type_long);
    Stmt *block = gang->setup;

    /* Gangs are a power of two, and fit one word of bits. */
    vectors = INT64_C(1) << g_bit_nth_msf((gulong)MIN(vectors, 64 / lanes), -1);
    while (vectors > 1 && known_trips >= 0 && vectors * lanes > known_trips)
        vectors /= 2;
    Strip whole = {vectors * lanes, left, false, cost_trips(loop) / (double)(vectors * lanes)};
    if (known_trips >= 0)
        whole.frequency = floor((double)known_trips / (double)whole.lanes);
    ir_append(arena, block,
              ir_decl(arena, left, known_trips >= 0 ? ir_long(arena, known_trips) : gang->trips));
    if (!arrays_privatize(gang, whole.lanes) || !append_strip(gang, block, whole))
        return NULL;
    ir_append(arena, block, remainder_of(gang, loop, whole, known_trips));
    ir_append(arena, block, gang->teardown);
    if (!gang->guard)
        return block;
    Stmt *guarded = ir_if(arena, gang->guard, block, ir_clone_fresh(arena, loop));
    guarded->frequency = 1;
    return guarded;
}

static Stmt *vectorized(const Planner *p, const Stmt *loop, int64_t known_trips)
{
    Gang gang = {.arena = p->arena, .isa = p->isa, .licence = p->licence};
    Stmt *code = gang_form(&gang, loop) ? strip_mine(&gang, loop, known_trips) : NULL;
    gang_clear(&gang);
    return code;
}

/* An innermost loop that C compilers can vectorize without regrouping anything. */
static bool suits_compiler(Arena *arena, Stmt *loop)
{
    StmtList stmts = ir_stmts_in(arena, loop->body);
    ExprList nodes = ir_exprs_in(arena, loop);
    ScalarList scalars = scalars_classify(arena, loop);

    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_LOOP || stmt->kind == STMT_EXPR)
            return false;
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE))
            return false;
    FOR_EACH (scalar, scalars)
        if (scalar.role == SCALAR_CARRIED ||
            (scalar.role != SCALAR_PRIVATE && scalar.var->type->kind == TYPE_FLOAT))
            return false;
    return !ir_early_exit(arena, loop) && cost_trips(loop) >= SHORT_TRIPS;
}

static void plan_block(const Planner *p, Stmt *block);

static Stmt *plan_loop(const Planner *p, Stmt *loop, int64_t known_trips)
{
    Stmt *code = p->isa && loop->independent ? vectorized(p, loop, known_trips) : NULL;
    Vectorized before = *p->result;

    if (!code || loop->vectors == 0) {
        plan_block(p, loop->body);
        double margin = p->result->loops > before.loops ? 1 : MARGIN;
        if (!code || cost_of(code) + START_UP > margin * cost_of(loop)) {
            p->result->leaves_some |= suits_compiler(p->arena, loop);
            trips_unroll(p->arena, loop->body);
            return loop;
        }
    }
    *p->result = before;
    p->result->loops++;
    return code;
}

static void plan_block(const Planner *p, Stmt *block)
{
    for (size_t i = 0; block && i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        if (stmt->vectors < 0)
            continue;
        if (stmt->kind == STMT_LOOP) {
            block->list.at[i] = plan_loop(p, stmt, trips_constant(p->arena, block, i));
        } else {
            plan_block(p, stmt->kind == STMT_BLOCK ? stmt : stmt->body);
            plan_block(p, stmt->other);
        }
    }
}

/* The passes take each scalar for a register that only whole assignments change. */
static bool has_plain_scalars(Arena *arena, Stmt *body)
{
    ExprList nodes = ir_exprs_in(arena, body);
    StmtList stmts = ir_stmts_in(arena, body);

    FOR_EACH (node, nodes)
        if (node->kind == EXPR_ADDRESS && ir_is_scalar_var(node->arg[0]))
            return false;
    FOR_EACH (stmt, stmts)
        if (stmt->target && stmt->target->kind == EXPR_UNARY && !ir_is_memory(stmt->target->arg[0]))
            return false;
    return true;
}

Vectorized vectorize(Arena *arena, const Stmt *body, const Isa *isa, const Licence *licence)
{
    Vectorized result = {.body = ir_clone(arena, body)};
    if (has_plain_scalars(arena, result.body))
        plan_block(&(Planner){arena, isa, licence, &result}, result.body);
    return result;
}

static bool propagate_in_loop(Stmt *stmt, void *arena)
{
    if (stmt->kind == STMT_LOOP)
        scope_propagate(arena, stmt->body);
    return stmt->kind != STMT_LOOP;
}

/* Only the innermost loop that has edges is split, as it is the one that vectors will run along. */
static bool reshape(Arena *arena, Stmt *stmt)
{

    bool was_split = false;

    if (!stmt || stmt->vectors != 0 || stmt->ordered)
        return false;
    FOR_EACH (child, stmt->list)
        was_split |= reshape(arena, child);
    was_split |= reshape(arena, stmt->body);
    was_split |= reshape(arena, stmt->other);
    if (was_split || stmt->kind != STMT_LOOP)
        return was_split;
    Stmt *interior = interior_split(arena, stmt);
    const StmtList *body = &(interior ? interior : stmt)->body->list;
    bool is_short = body->count > 0 && cost_trips(body->at[body->count - 1]) < SHORT_TRIPS;
    coalesce_loops(arena, interior ? interior : stmt, interior || is_short);
    return interior != NULL;
}

Stmt *vectorize_prepare(Arena *arena, const Stmt *body)
{
    Stmt *copy = ir_clone(arena, body);

    if (!has_plain_scalars(arena, copy))
        return copy;
    webs_split(arena, copy);
    ir_walk(copy, propagate_in_loop, arena);
    cost_note_trips(arena, copy);
    logs_reserve(arena, copy);
    reshape(arena, copy);
    scope_narrow(arena, copy);
    promote_memory(arena, copy, &(VarList){0});
    scope_narrow(arena, copy);
    return copy;
}
