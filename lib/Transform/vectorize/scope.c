/* Narrow scopes tell later passes where a value lives: a scalar declared inside a branch needs no
 * blending when lanes part there, and one declared inside a loop carries nothing around it. */
#include "Dependence/scalars.h"
#include "Transform/vectorize/scalar.h"

enum { PROPAGATED_SIZE_LIMIT = 40 };

StmtList scope_take(Stmt *block)
{
    StmtList list = block->list;
    block->list = (StmtList){0};
    return list;
}

static bool declares_scalar(const Stmt *stmt)
{
    return stmt->kind == STMT_DECL && type_is_scalar(stmt->var->type);
}

static bool owns_storage(Arena *arena, const Stmt *block)
{
    FOR_EACH (stmt, block->list) {
        ExprList nodes = ir_subexprs(arena, stmt->expr);
        FOR_EACH (node, nodes)
            if (ir_calls(node, BUILTIN_STACK))
                return true;
    }
    return false;
}

/* Appends `stmts` to `block`, but for declarations of scalars, which go to `scalars`. */
static void flatten(Arena *arena, Stmt *block, StmtList stmts, VarList *scalars)
{
    FOR_EACH (stmt, stmts) {
        if (stmt->init)
            flatten(arena, block, (StmtList){&stmt->init, 1, 1}, scalars);
        stmt->init = NULL;
        if (stmt->kind == STMT_BLOCK && !stmt->ordered && !owns_storage(arena, stmt)) {
            flatten(arena, block, stmt->list, scalars);
        } else if (declares_scalar(stmt)) {
            vars_add(arena, scalars, stmt->var);
            ir_append(arena, block, stmt->expr ? ir_set(arena, stmt->var, stmt->expr) : NULL);
        } else {
            ir_append(arena, block, stmt);
        }
    }
}

/* The block within `stmt` that can declare `var`, given that nothing else mentions it. */
static Stmt *inner_scope(Arena *arena, Stmt *stmt, const Var *var)
{
    if (stmt->kind == STMT_BLOCK)
        return stmt;
    if (!stmt->body || ir_mentions(stmt->expr, var))
        return NULL;
    if (ir_stmt_mentions(stmt->other, var))
        return stmt->kind == STMT_IF && !ir_stmt_mentions(stmt->body, var) ? stmt->other : NULL;
    if (stmt->kind == STMT_IF)
        return stmt->body;
    VarList exposed = scalars_exposed(arena, stmt->body);
    return vars_contain(&exposed, var) ? NULL : stmt->body;
}

static bool mentioned_after(const StmtList *stmts, size_t index, const Var *var)
{
    while (++index < stmts->count)
        if (ir_stmt_mentions(stmts->at[index], var))
            return true;
    return false;
}

static Stmt *narrowed(Arena *arena, Stmt *stmt)
{
    if (stmt && stmt->kind != STMT_BLOCK) {
        Stmt *block = ir_block(arena);
        ir_append(arena, block, stmt);
        stmt = block;
    }
    if (stmt)
        scope_narrow(arena, stmt);
    return stmt;
}

void scope_narrow(Arena *arena, Stmt *block)
{
    VarList scalars = {0};
    flatten(arena, block, scope_take(block), &scalars);
    StmtList stmts = scope_take(block);

    for (size_t i = 0; i < stmts.count; i++) {
        Stmt *stmt = stmts.at[i];
        FOR_EACH (var, scalars) {
            if (!var || !ir_stmt_mentions(stmt, var))
                continue;
            Stmt *inner = mentioned_after(&stmts, i, var) ? NULL : inner_scope(arena, stmt, var);
            bool fits = inner && inner->kind == STMT_BLOCK;
            ir_append(arena, fits ? inner : block, ir_decl(arena, var, NULL));
            *var_at = NULL;
        }
        if (stmt->kind == STMT_BLOCK)
            scope_narrow(arena, stmt);
        stmt->body = narrowed(arena, stmt->body);
        stmt->other = narrowed(arena, stmt->other);
        if (stmt->kind == STMT_IF && stmt->other && stmt->other->list.count == 0)
            stmt->other = NULL;
        ir_append(arena, block, stmt);
    }
}

static Expr *fold_logic(Arena *arena, Expr *expr)
{
    bool decisive = expr->op == OP_LOGICAL_OR;

    for (size_t i = 0; i < 2; i++) {
        Expr *other = expr->arg[1 - i];
        if (expr->arg[i]->kind != EXPR_INT)
            continue;
        if ((expr->arg[i]->integer != 0) != decisive)
            return ir_cast(arena, &type_int,
                           ir_is_comparison(other->op) ? other : ir_cast(arena, &type_bool, other));
        if (i == 0 || !structure_may_trap(other))
            return ir_int(arena, &type_int, decisive);
    }
    return expr;
}

Expr *scope_fold(Expr *expr, void *arena)
{
    Expr *folded = expr;

    if (expr->kind == EXPR_INDEX && expr->arg[0]->kind == EXPR_ADDRESS) {
        folded = ir_index(arena, expr->arg[0], expr->arg[1]);
        folded->read = expr->read;
        folded->write = expr->write;
    } else if (expr->kind == EXPR_CAST && expr->arg[0]->kind == EXPR_INT) {
        folded = ir_cast(arena, expr->type, expr->arg[0]);
    } else if (expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR) {
        folded = fold_logic(arena, expr);
    } else if (expr->kind == EXPR_UNARY && expr->arg[0]->kind == EXPR_INT) {
        folded = ir_unary(arena, expr->op, expr->arg[0]);
    } else if (expr->kind == EXPR_BINARY && type_is_integer(expr->arg[1]->type)) {
        folded = ir_binary(arena, expr->op, expr->arg[0], expr->arg[1]);
    } else if (expr->kind == EXPR_SELECT) {
        folded = ir_select(arena, expr->arg[0], expr->arg[1], expr->arg[2]);
    }
    return ir_cast(arena, expr->type, folded);
}

static bool take_known_branch(Stmt *stmt, void *arena)
{
    if (stmt->kind == STMT_IF && stmt->expr->kind == EXPR_INT) {
        Stmt *taken = stmt->expr->integer ? stmt->body : stmt->other;
        *stmt = (Stmt){.kind = STMT_BLOCK, .ordered = stmt->ordered};
        ir_append(arena, stmt, taken);
    }
    return true;
}

void scope_simplify(Arena *arena, Stmt *stmt)
{
    ir_rewrite(stmt, scope_fold, arena);
    ir_walk(stmt, take_known_branch, arena);
}

void scope_substitute(Arena *arena, Stmt *stmt, const Var *var, const Expr *value)
{
    ir_substitute(arena, stmt, var, value);
    scope_simplify(arena, stmt);
}

/* Cheap enough to repeat, and likely to be part of a subscript. */
static bool is_linear_form(Arena *arena, Expr *value)
{
    ExprList nodes = ir_subexprs(arena, value);
    FOR_EACH (node, nodes) {
        bool is_cheap =
            node->op == OP_NONE || node->op == OP_NEG ||
            (node->op >= OP_ADD && node->op <= OP_MUL) ||
            ((node->op == OP_DIV || node->op == OP_REM) && node->arg[1]->kind == EXPR_INT);
        if (!is_cheap || node->kind == EXPR_CALL || node->kind == EXPR_SELECT ||
            (node->type->kind == TYPE_FLOAT && !ir_is_memory(node) && nodes.count > 1))
            return false;
    }
    return nodes.count <= PROPAGATED_SIZE_LIMIT && !ir_loads(value);
}

/* Whether block[index] is the only assignment to its variable, and holds up to its last use. */
static bool holds(Arena *arena, const Stmt *block, size_t index)
{
    const Stmt *assign = block->list.at[index];
    const Var *var = assign->target->var;
    bool declared = false, stale = ir_mentions(assign->expr, var);

    for (size_t i = 0; i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        declared |= stmt->kind == STMT_DECL && stmt->var == var;
        if (i > index && stmt->kind != STMT_DECL) {
            VarList assigned = ir_assigned_vars(arena, stmt);
            stale |= ir_mentions_any(assign->expr, &assigned) || vars_contain(&assigned, var);
        }
        if (i != index && (i < index || stale) && ir_stmt_mentions(stmt, var))
            return false;
    }
    return declared;
}

static bool propagate_in(Stmt *block, void *arena)
{
    for (size_t i = 0; i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        const Var *var = ir_scalar_target(stmt);
        if (!var || stmt->ordered || !is_linear_form(arena, stmt->expr) || !holds(arena, block, i))
            continue;
        block->list.at[i] = ir_block(arena);
        FOR_EACH (user, block->list)
            if (ir_stmt_mentions(user, var))
                scope_substitute(arena, user, var, stmt->expr);
    }
    return true;
}

void scope_propagate(Arena *arena, Stmt *block)
{
    ir_walk(block, propagate_in, arena);
    scope_narrow(arena, block);
}
