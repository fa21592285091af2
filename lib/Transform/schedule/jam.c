/* Unroll-and-jam for stencils, which are limited by their loads even within the cache:
 *
 *     for (i...) for (j...) b[i][j] = a[i - 1][j] + a[i][j] + a[i + 1][j];
 *
 * computes several rows before it stores any, so that the C compiler loads their common elements
 * once. That is legal because no dependence joins two iterations of either loop. */
#include "Transform/schedule/generate.h"

enum { JAM_ROWS = 4, JAM_COST_LIMIT = 40 };

static const Plan *only_child(const Plan *plan)
{
    do
        plan = plan->children.count == 1 ? plan->children.at[0] : NULL;
    while (plan && plan->kind == PLAN_SEQUENCE);
    return plan;
}

/* Whether two iterations of the loop read one element through different references. */
static bool rows_share_loads(const Plan *plan, Atom *atom)
{
    FOR_EACH (a, atom->uses)
        FOR_EACH (b, atom->uses)
            if (a->store == b->store && !a->is_write && !b->is_write && a->access &&
                a->access->exact && a->strides[plan->axis->loop->depth] != STRIDE_NONE &&
                !ir_equal(a->expr, b->expr)) {
                Dependence reuse = {atom, atom,
                                    .pairs = model_own_map(plan->part->model, use_conflicts(a, b))};
                if (!map_proved_empty(axis_pairs(plan->axis, reuse, isl_map_lex_lt)))
                    return true;
            }
    return false;
}

static bool pays(const Plan *plan)
{
    const Plan *inner = only_child(plan), *leaf = inner ? only_child(inner) : NULL;
    if (!leaf || leaf->kind != PLAN_ATOM || !inner->parallel || !plan->axis->loop)
        return false;
    Atom *atom = leaf->part->pieces.at[0].atom;
    return atom_cost(atom) <= JAM_COST_LIMIT && rows_share_loads(plan, atom);
}

/* The assignment that ends the inner loop's body, if nothing else in `outer` stores to memory, is
 * conditional, or depends on `row` ahead of the inner loop. */
static Stmt *final_store(Arena *arena, Stmt *outer, const Var *row)
{
    Stmt *inner =
        outer->body->list.count > 0 ? outer->body->list.at[outer->body->list.count - 1] : NULL;
    if (!inner || inner->kind != STMT_LOOP || ir_mentions(inner->expr, row))
        return NULL;
    FOR_EACH (stmt, outer->body->list)
        if (stmt != inner && ir_stmt_mentions(stmt, row))
            return NULL;
    StmtList stmts = ir_stmts_in(arena, inner->body);
    Stmt *store = stmts.at[stmts.count - 1];
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_IF || (stmt != store && stmt->target && !ir_scalar_target(stmt)))
            return NULL;
    return store->kind == STMT_ASSIGN && !ir_scalar_target(store) &&
                   type_is_scalar(store->target->type)
               ? store
               : NULL;
}

static Stmt *jammed_body(Arena *arena, const Stmt *body, Var *row)
{
    Stmt *jammed = ir_block(arena), *stores = ir_block(arena);
    for (int offset = 0; offset < JAM_ROWS; offset++) {
        Stmt *copy = generate_shifted(arena, body, row, offset);
        StmtList stmts = ir_stmts_in(arena, copy);
        Stmt *store = stmts.at[stmts.count - 1];
        Var *value = ir_temporary(arena, "value", store->target->type);

        ir_append(arena, stores, ir_assign(arena, store->target, ir_var(arena, value)));
        *store = *ir_set(arena, value, store->expr);
        FOR_EACH (stmt, stmts)
            if (stmt->kind != STMT_BLOCK) {
                ir_append(arena, jammed, stmt == store ? ir_decl(arena, value, NULL) : NULL);
                ir_append(arena, jammed, stmt);
            }
    }
    ir_append(arena, jammed, stores);
    return jammed;
}

void generate_jam(const Plan *plan, Site site, Stmt *loop)
{
    Arena *arena = site.arena;
    Var *row = plan->counter->var;
    if (!pays(plan) || !final_store(arena, loop, row))
        return;

    /* The original stays, to run the rows that are left over. */
    Stmt *rest = arena_copy(arena, loop, sizeof *loop);
    *loop = *ir_clone_fresh(arena, rest);
    Stmt *inner = loop->body->list.at[loop->body->list.count - 1];
    inner->body = jammed_body(arena, inner->body, row);
    loop->expr->arg[1] = ir_binary(arena, OP_SUB, loop->expr->arg[1], ir_long(arena, JAM_ROWS - 1));
    loop->other->list.at[0]->expr =
        ir_binary(arena, OP_ADD, ir_var(arena, row), ir_long(arena, JAM_ROWS));
    loop->independent = false;
    ir_append(arena, site.block, rest);
}
