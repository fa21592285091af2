/* Predictive commoning. In  for (j...) d[j] = min(d[j - 1], ...)  the trip through memory takes
 * longer than the arithmetic, so each iteration hands its result to the next in a variable. The
 * first iteration is peeled, so that nothing is read that the program would not read. */
#include "Transform/schedule/generate.h"

static bool always_assigns(const Stmt *stmt, const Expr *target)
{
    if (stmt->kind == STMT_IF)
        return stmt->other && always_assigns(stmt->body, target) &&
               always_assigns(stmt->other, target);
    FOR_EACH (child, stmt->list)
        if (always_assigns(child, target))
            return true;
    return ir_equal(stmt->target, target);
}

/* Whether `store` moves on by one element in each iteration, and nothing else writes its array. */
static bool is_sole_stream(const Plan *plan, StmtList stmts, const Stmt *store)
{
    const Access *access = store->target ? store->target->write : NULL;
    bool moves = false;

    if (!access || !access->exact || !type_is_scalar(store->target->type) || access->partial)
        return false;
    FOR_EACH (stmt, stmts)
        if (stmt->target && !ir_scalar_target(stmt) && !ir_equal(stmt->target, store->target) &&
            (!stmt->target->write || stmt->target->write->array == access->array))
            return false;
    FOR_EACH (piece, plan->part->pieces)
        FOR_EACH (use, piece.atom->uses)
            moves |= use->access == access && piece.free == DIM(plan->axis->loop->depth) &&
                     use->strides[plan->axis->loop->depth] == STRIDE_UNIT;
    return moves;
}

typedef struct Carry {
    Arena *arena;
    const Expr *previous;
    Var *value;
    bool found;
} Carry;

static Expr *take_carried(Expr *expr, void *data)
{
    Carry *carry = data;
    if (!ir_equal(expr, carry->previous))
        return expr;
    carry->found = true;
    return ir_var(carry->arena, carry->value);
}

void generate_carry(const Plan *plan, Site site, Stmt *loop)
{
    Arena *arena = site.arena;
    Var *counter = plan->counter->var;
    Stmt *body = generate_shifted(arena, loop->body, counter, 0), *hand_over = ir_block(arena);
    Stmt *peeled = ir_if(arena, ir_clone_expr(arena, loop->expr), NULL, NULL);
    StmtList stmts = ir_stmts_in(arena, body);
    VarList locals = ir_declared_vars(arena, body);

    FOR_EACH (store, stmts) {
        if (!is_sole_stream(plan, stmts, store) || !always_assigns(body, store->target) ||
            ir_mentions_any(store->target, &locals))
            continue;
        Var *value = ir_temporary(arena, "previous", store->target->type);
        Carry carry = {arena, generate_shifted(arena, store, counter, -1)->target, value, false};
        ir_rewrite(body, take_carried, &carry);
        if (carry.found) {
            ir_append(arena, peeled->body, ir_decl(arena, value, NULL));
            ir_append(arena, hand_over, ir_set(arena, value, ir_clone_expr(arena, store->target)));
        }
    }
    if (hand_over->list.count == 0)
        return;
    ir_append(arena, peeled->body, ir_clone_fresh(arena, loop->body));
    ir_append(arena, peeled->body, ir_clone(arena, hand_over));
    ir_append(arena, peeled->body, ir_clone(arena, loop->other));
    ir_append(arena, body, hand_over);
    loop->body = body;
    ir_append(arena, peeled->body, arena_copy(arena, loop, sizeof *loop));
    *loop = *peeled;
}
