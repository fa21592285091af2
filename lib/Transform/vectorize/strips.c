/* Covers a loop's iterations with gangs: wide ones for the bulk, and masked, narrower or scalar
 * code for what is left, whichever is estimated to be cheapest. */
#include "Transform/vectorize/gang.h"

enum {
    VECTORS_LIMIT = 4,
    INTERLEAVED_SIZE_LIMIT = 2400,
    HALVED_SIZE_LIMIT = 100,
    LEAST_LANES = 4,
    ALIGNED_VECTORS = 4, /* fewer do not repay aligning them */
    FORWARDING_STALL = 50,
};

typedef struct Strips {
    Gang *gang;
    Arena *arena;
    const Stmt *loop;
    int64_t trips; /* -1 if not known */
    int64_t lanes; /* of one vector */
    Strip whole;
} Strips;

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

static bool has_scattered_access(const Gang *gang, Expr *expr)
{
    ExprList nodes = ir_subexprs(gang->arena, expr);
    FOR_EACH (node, nodes)
        if (ir_is_memory(node) && type_is_scalar(node->type) && shape_is_scattered(gang, node))
            return true;
    return false;
}

/* Whether an inner loop walks a separate stretch of memory for each lane. More such streams than
 * one vector has would evict each other from the cache. */
static bool has_stream_per_lane(const Gang *gang, const Stmt *stmt, bool in_loop)
{
    bool is_packing = stmt && stmt->text;
    bool found = false;

    if (!stmt || is_packing || stmt->ordered || stmt->frequency == FREQUENCY_RARE)
        return false;
    in_loop |= stmt->kind == STMT_LOOP;
    FOR_EACH (child, stmt->list)
        found |= has_stream_per_lane(gang, child, in_loop);
    return found || has_stream_per_lane(gang, stmt->body, in_loop) ||
           has_stream_per_lane(gang, stmt->other, in_loop) ||
           (in_loop &&
            (has_scattered_access(gang, stmt->target) || has_scattered_access(gang, stmt->expr)));
}

/* Inner loops need several vectors in flight to hide latency. Without any, the processor overlaps
 * successive gangs by itself. */
static int64_t vectors_for(const Gang *gang, const Stmt *loop)
{
    enum { FULL_REGISTER_FILE = 32, SCRATCH_REGISTERS = 6 };
    int64_t registers = gang->isa->registers, carried = carried_vectors(gang);

    if (loop->vectors > 0)
        return MAX(1, loop->vectors * registers / FULL_REGISTER_FILE);
    if (carried < 0 || has_stream_per_lane(gang, gang->body, false))
        return 1;
    int64_t size = (int64_t)ir_exprs_in(gang->arena, gang->body).count;
    int64_t vectors = VECTORS_LIMIT;
    while (vectors > 1 && vectors * size > INTERLEAVED_SIZE_LIMIT)
        vectors /= 2;
    while (vectors > 2 && vectors * carried > registers - SCRATCH_REGISTERS)
        vectors /= 2;
    return vectors;
}

/* NULL if the gang cannot run so. */
static Stmt *strip_code(const Strips *s, Strip strip)
{
    if (strip.frequency == 0)
        return ir_block(s->arena);
    Stmt *wide = gang_widen(s->gang, strip);
    return wide ? x86_lower(s->arena, s->gang->isa, wide) : NULL;
}

/* The iterations that whole gangs leave over, or a typical number. */
static int64_t rest_of(const Strips *s)
{
    if (s->trips >= 0)
        return s->trips % s->whole.lanes;
    return s->whole.lanes > s->lanes ? s->whole.lanes / 2 + s->lanes / 2 + 1 : s->lanes / 2 + 1;
}

static Stmt *unmasked_remainder(const Strips *s)
{
    Arena *arena = s->arena;
    Stmt *block = ir_block(arena), *scalar = ir_clone_fresh(arena, s->loop);
    bool is_small = ir_exprs_in(arena, s->gang->body).count <= HALVED_SIZE_LIMIT;
    int64_t rest = rest_of(s), least = MAX(LEAST_LANES, is_small ? s->lanes / 2 : s->lanes);

    for (int64_t lanes = s->lanes; lanes >= least; lanes /= 2) {
        int64_t gangs = rest / lanes;
        ir_append(arena, block,
                  strip_code(s, (Strip){lanes, s->whole.left, .frequency = (double)gangs}));
        rest %= lanes;
    }
    scalar->frequency = (double)rest;
    scalar->independent = false;
    ir_append(arena, block, rest > 0 || s->gang->kept ? scalar : NULL);
    return block;
}

/* The first element that the body surely stores, if lanes have them side by side; or NULL. */
static Expr *leading_store(const Gang *gang)
{
    VarList locals = ir_assigned_vars(gang->arena, gang->body);
    int64_t stride;

    FOR_EACH (stmt, gang->body->list)
        if (stmt->target && ir_is_memory(stmt->target) && !stmt->ordered &&
            poly_is_constant(shape_of_address(gang, stmt->target).stride, &stride) &&
            !shape_of_address(gang, stmt->target).varies && stride == gang->width &&
            stride == stmt->target->type->size && !ir_mentions(stmt->target, gang->lane) &&
            !ir_mentions_any(stmt->target, &locals) &&
            !structure_may_trap(ir_address(gang->arena, stmt->target)))
            return stmt->target;
    return NULL;
}

/* A load that overlaps a recent masked store waits for it to reach the cache. */
static bool updates_in_place(const Gang *gang)
{
    StmtList stmts = ir_stmts_in(gang->arena, gang->body);
    ExprList nodes = ir_exprs_in(gang->arena, gang->body);

    FOR_EACH (stmt, stmts)
        if (stmt->target && ir_is_memory(stmt->target))
            FOR_EACH (node, nodes)
                if (node != stmt->target && ir_equal(node, stmt->target))
                    return true;
    return false;
}

/* Lets the masked code also run a short first gang, after which stores are aligned. */
static Stmt *aligning_loop(const Strips *s, Stmt *bulk, Expr *store)
{
    Arena *arena = s->arena;
    Var *left = s->whole.left, *skew = ir_temporary(arena, "skew", &type_long);
    Expr *address = ir_cast(arena, &type_ulong, ir_address(arena, ir_clone_expr(arena, store)));
    Expr *position = ir_binary(arena, OP_REM,
                               ir_binary(arena, OP_DIV, address, ir_long(arena, store->type->size)),
                               ir_long(arena, s->lanes));
    Expr *is_long =
        ir_binary(arena, OP_GE, ir_var(arena, left), ir_long(arena, ALIGNED_VECTORS * s->lanes));
    Stmt *body = ir_block(arena);
    Stmt *aligned = ir_if(arena, ir_unary(arena, OP_NOT, ir_var(arena, skew)), bulk, NULL);

    aligned->frequency = 1;
    ir_append(arena, body,
              ir_decl(arena, skew,
                      ir_select(arena, is_long, ir_cast(arena, &type_long, position),
                                ir_long(arena, 0))));
    ir_append(arena, body, aligned);
    ir_append(arena, body, strip_code(s, (Strip){s->lanes, left, true, 2, skew}));
    return NEW(arena, Stmt, .kind = STMT_LOOP, .body = body, .frequency = 1,
               .expr = ir_binary(arena, OP_GT, ir_var(arena, left), ir_long(arena, 0)));
}

static void append_strips(const Strips *s, Stmt *block, Stmt *bulk)
{
    Gang *gang = s->gang;
    int64_t vectors = (rest_of(s) + s->lanes - 1) / s->lanes;
    Stmt *masked =
        gang->kept ? NULL
                   : strip_code(s, (Strip){s->lanes, s->whole.left, true, (double)vectors, NULL});
    Stmt *unmasked = unmasked_remainder(s);
    bool in_place = updates_in_place(gang);
    bool masks = masked && cost_of(masked) + in_place * FORWARDING_STALL < cost_of(unmasked);
    Expr *store = masks && !in_place && carried_vectors(gang) < 0 && gang->after->list.count == 0 &&
                          cost_trips(s->loop) >= (double)(ALIGNED_VECTORS * s->lanes)
                      ? leading_store(gang)
                      : NULL;

    ir_append(s->arena, block, store ? aligning_loop(s, bulk, store) : bulk);
    ir_append(s->arena, block, store ? NULL : masks ? masked : unmasked);
}

/* Gangs are a power of two, and fit one word of bits. */
static Strip widest_strip(const Strips *s)
{
    int64_t most = MIN(vectors_for(s->gang, s->loop) * s->lanes, 64), lanes = s->lanes;

    while (2 * lanes <= most && (s->trips < 0 || 2 * lanes <= s->trips))
        lanes *= 2;
    int64_t gangs = s->trips / lanes;
    return (Strip){lanes, ir_temporary(s->arena, "left", &type_long),
                   .frequency =
                       s->trips >= 0 ? (double)gangs : cost_trips(s->loop) / (double)lanes};
}

Stmt *strips_make(Gang *gang, const Stmt *loop, int64_t known_trips)
{
    Arena *arena = gang->arena;
    Strips s = {
        gang, arena, loop, gang->kept ? -1 : known_trips, gang->isa->register_bytes / gang->width,
        {0}};
    Stmt *block = gang->setup;
    Expr *trips = s.trips >= 0 ? ir_long(arena, s.trips) : gang->trips;

    s.whole = widest_strip(&s);
    ir_append(arena, block,
              ir_decl(arena, s.whole.left,
                      gang->kept ? ir_binary(arena, OP_SUB, trips, gang->kept) : trips));
    Stmt *bulk = arrays_privatize(gang, s.whole.lanes) ? strip_code(&s, s.whole) : NULL;
    if (!bulk)
        return NULL;
    append_strips(&s, block, bulk);
    ir_append(arena, block, gang->teardown);
    return block;
}
