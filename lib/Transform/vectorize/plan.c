/* Chooses the loops to vectorize. Each independent loop is vectorized on trial, and is kept if its
 * estimated cost beats the best that its inner loops can do. */
#include "Transform/vectorize/gang.h"

enum { SHORT_TRIPS = 16 };

static const double MARGIN = 0.8;  /* of the cost of what it replaces */
static const double START_UP = 60; /* the latency of getting data into vectors and out again */

typedef struct Planner {
    Arena *arena;
    const Isa *isa;
    const Licence *licence;
    Vectorized *result;
} Planner;

typedef struct Trial {
    Stmt *code;  /* NULL if it failed */
    Expr *guard; /* that the code needs; may be NULL */
} Trial;

static Trial vectorized(const Planner *p, const Stmt *loop, int64_t known_trips)
{
    Gang gang = {.arena = p->arena, .isa = p->isa, .licence = p->licence};
    Stmt *code = gang_form(&gang, loop) ? strips_make(&gang, loop, known_trips) : NULL;
    Trial trial = {code, gang.guard};
    gang_clear(&gang);
    return trial;
}

/* An innermost loop that C compilers can vectorize without regrouping anything. */
static bool suits_compiler(Arena *arena, Stmt *loop)
{
    ExprList nodes = ir_exprs_in(arena, loop);
    ScalarList scalars = scalars_classify(arena, loop);

    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE))
            return false;
    FOR_EACH (scalar, scalars)
        if (scalar.role == SCALAR_CARRIED ||
            (scalar.role != SCALAR_PRIVATE && scalar.var->type->kind == TYPE_FLOAT))
            return false;
    return !trips_has_inner_loop(arena, loop) && !ir_early_exit(arena, loop) &&
           cost_trips(loop) >= SHORT_TRIPS;
}

/* gcc -O2 would not. */
static void unroll_within(Arena *arena, Stmt *loop)
{
    if (!trips_unroll(arena, loop->body))
        return;
    webs_split(arena, loop->body);
    scope_propagate(arena, loop->body);
}

static void plan_block(const Planner *p, Stmt *block);

static Stmt *plan_loop(const Planner *p, Stmt *loop, int64_t known_trips)
{
    bool is_short = known_trips >= 0 && known_trips < SHORT_TRIPS && loop->vectors == 0 &&
                    !trips_has_inner_loop(p->arena, loop);
    Trial trial =
        p->isa && loop->independent && !is_short ? vectorized(p, loop, known_trips) : (Trial){0};
    Vectorized before = *p->result;

    if (!trial.code || trial.guard || loop->vectors == 0)
        plan_block(p, loop->body);
    if (!trial.code ||
        (loop->vectors == 0 && cost_of(trial.code) + START_UP > MARGIN * cost_of(loop))) {
        p->result->leaves_some |= suits_compiler(p->arena, loop);
        if (p->result->loops == before.loops)
            unroll_within(p->arena, loop);
        return loop;
    }
    *p->result = before;
    p->result->loops++;
    if (!trial.guard)
        return trial.code;
    /* Where the guard fails, the inner loops still run in vectors. */
    Stmt *guarded = ir_if(p->arena, trial.guard, trial.code, ir_clone_fresh(p->arena, loop));
    guarded->frequency = 1;
    return guarded;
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

/* Not inside another independent loop, whose lanes might each have a threshold of their own. */
static bool cut_at_threshold(Stmt *stmt, void *arena)
{
    if (!stmt->independent)
        return stmt->vectors == 0;
    if (stmt->vectors == 0 && suits_compiler(arena, stmt))
        threshold_split(arena, stmt);
    return false;
}

static void promote(Arena *arena, Stmt *body)
{
    scope_narrow(arena, body);
    promote_memory(arena, body, &(VarList){0});
    scope_narrow(arena, body);
}

Stmt *vectorize_prepare(Arena *arena, const Stmt *body, const Licence *licence)
{
    Stmt *copy = ir_clone(arena, body);

    if (!has_plain_scalars(arena, copy))
        return copy;
    webs_split(arena, copy);
    ir_walk(copy, propagate_in_loop, arena);
    cost_note_trips(arena, copy);
    logs_reserve(arena, copy);
    if (licence->reassociate)
        regroup_sums(arena, copy);
    structure_merge_stores(arena, copy);
    promote(arena, copy);
    reshape(arena, copy);
    ir_walk(copy, cut_at_threshold, arena);
    promote(arena, copy);
    return copy;
}
