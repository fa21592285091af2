/* Turns statements that only compute a value back into an expression, by substituting backwards:
 *
 *     d = a - b; if (d < 0) r = -d; else r = d;  r      becomes      a - b < 0 ? -(a - b) : a - b
 *
 * Such statements write no memory, so a load gives the same wherever among them it happens. */
#include "Frontend/normal/tree.h"

typedef struct Collapse {
    Arena *arena;
    VarList own;
    size_t limit;
} Collapse;

static Expr *before(const Collapse *c, const Stmt *stmt, Expr *value);

static Expr *before_assignment(const Collapse *c, const Stmt *assign, Expr *value)
{
    const Var *var = ir_scalar_target(assign);
    if (!var || var->escapes || !vars_contain(&c->own, var) || tree_is_allocation(assign->expr) ||
        tree_has_effects(assign))
        return NULL;
    /* A call must still happen exactly once. */
    if (tree_has_call(assign->expr) && !ir_equal(tree_uncast(value), assign->target))
        return NULL;
    Stmt holder = {.kind = STMT_EXPR, .expr = value};
    ir_substitute(c->arena, &holder, var, assign->expr);
    return holder.expr;
}

static Expr *before_if(const Collapse *c, const Stmt *branch, Expr *value)
{
    Expr *yes = before(c, branch->body, ir_clone_expr(c->arena, value));
    Expr *no = branch->other ? before(c, branch->other, value) : value;
    return yes && no ? ir_select(c->arena, ir_clone_expr(c->arena, branch->expr), yes, no) : NULL;
}

/* What gives, before `stmt`, what `value` gives after it; NULL if nothing does. */
static Expr *before(const Collapse *c, const Stmt *stmt, Expr *value)
{
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (size_t i = stmt->list.count; value && i-- > 0;) {
            value = before(c, stmt->list.at[i], value);
            if (value && tree_size(value) > c->limit)
                return NULL;
        }
        return value;
    case STMT_DECL:
        return ir_mentions(value, stmt->var) ? NULL : value;
    case STMT_ASSIGN:
        return before_assignment(c, stmt, value);
    case STMT_IF:
        return before_if(c, stmt, value);
    default:
        return NULL;
    }
}

Expr *tree_collapse(Arena *arena, Stmt *block, Expr *value, size_t growth)
{
    if (block->list.count == 0 || !type_is_scalar(value->type))
        return value;
    size_t size = ir_exprs_in(arena, block).count + tree_size(value);
    Collapse c = {arena, ir_declared_vars(arena, block), size + growth};
    Expr *collapsed = before(&c, block, ir_clone_expr(arena, value));
    if (!collapsed)
        return value;
    block->list.count = 0;
    return ir_rewrite_expr(collapsed, tree_refold, arena);
}
