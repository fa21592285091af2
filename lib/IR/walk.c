/* Copying, comparing, searching and rewriting trees. */
#include "IR/build.h"

#include <string.h>

void ir_walk_expr(Expr *expr, ExprVisitor *visit, void *data)
{
    if (!expr || !visit(expr, data))
        return;
    for (size_t i = 0; i < expr->arity; i++)
        ir_walk_expr(expr->arg[i], visit, data);
    if (expr->kind == EXPR_BLOCK)
        ir_walk_exprs(expr->block, visit, data);
}

void ir_walk_exprs(Stmt *stmt, ExprVisitor *visit, void *data)
{
    if (!stmt)
        return;
    ir_walk_exprs(stmt->init, visit, data);
    ir_walk_expr(stmt->target, visit, data);
    ir_walk_expr(stmt->expr, visit, data);
    ir_walk_exprs(stmt->body, visit, data);
    ir_walk_exprs(stmt->other, visit, data);
    for (size_t i = 0; i < stmt->list.count; i++)
        ir_walk_exprs(stmt->list.at[i], visit, data);
}

typedef struct StmtWalk {
    StmtVisitor *visit;
    void *data;
} StmtWalk;

static bool walk_statement_expression(Expr *expr, void *data)
{
    const StmtWalk *walk = data;
    if (expr->kind == EXPR_BLOCK)
        ir_walk(expr->block, walk->visit, walk->data);
    return expr->kind != EXPR_BLOCK;
}

void ir_walk(Stmt *stmt, StmtVisitor *visit, void *data)
{
    if (!stmt || !visit(stmt, data))
        return;
    ir_walk(stmt->init, visit, data);
    ir_walk_expr(stmt->expr, walk_statement_expression, &(StmtWalk){visit, data});
    ir_walk(stmt->body, visit, data);
    ir_walk(stmt->other, visit, data);
    for (size_t i = 0; i < stmt->list.count; i++)
        ir_walk(stmt->list.at[i], visit, data);
}

Expr *ir_rewrite_expr(Expr *expr, ExprRewriter *rewrite, void *data)
{
    if (!expr)
        return NULL;
    for (size_t i = 0; i < expr->arity; i++)
        expr->arg[i] = ir_rewrite_expr(expr->arg[i], rewrite, data);
    if (expr->kind == EXPR_BLOCK)
        ir_rewrite(expr->block, rewrite, data);
    return rewrite(expr, data);
}

void ir_rewrite(Stmt *stmt, ExprRewriter *rewrite, void *data)
{
    if (!stmt)
        return;
    ir_rewrite(stmt->init, rewrite, data);
    stmt->target = ir_rewrite_expr(stmt->target, rewrite, data);
    stmt->expr = ir_rewrite_expr(stmt->expr, rewrite, data);
    ir_rewrite(stmt->body, rewrite, data);
    ir_rewrite(stmt->other, rewrite, data);
    for (size_t i = 0; i < stmt->list.count; i++)
        ir_rewrite(stmt->list.at[i], rewrite, data);
}

typedef struct Substitution {
    Arena *arena;
    const Var *var;
    const Expr *value;
} Substitution;

static Expr *substitute(Expr *expr, void *data)
{
    const Substitution *s = data;
    return expr->kind == EXPR_VAR && expr->var == s->var ? ir_clone_expr(s->arena, s->value) : expr;
}

void ir_substitute(Arena *arena, Stmt *stmt, const Var *var, const Expr *value)
{
    ir_rewrite(stmt, substitute, &(Substitution){arena, var, value});
}

Expr *ir_clone_expr(Arena *arena, const Expr *expr)
{
    if (!expr)
        return NULL;
    Expr *copy = arena_copy(arena, expr, sizeof *expr);
    if (expr->arity > 0)
        copy->arg = (Expr **)arena_alloc(arena, expr->arity * sizeof(Expr *));
    for (size_t i = 0; i < expr->arity; i++)
        copy->arg[i] = ir_clone_expr(arena, expr->arg[i]);
    if (expr->kind == EXPR_BLOCK)
        copy->block = ir_clone(arena, expr->block);
    return copy;
}

Stmt *ir_clone(Arena *arena, const Stmt *stmt)
{
    if (!stmt)
        return NULL;
    Stmt *copy = arena_copy(arena, stmt, sizeof *stmt);
    copy->target = ir_clone_expr(arena, stmt->target);
    copy->expr = ir_clone_expr(arena, stmt->expr);
    copy->init = ir_clone(arena, stmt->init);
    copy->body = ir_clone(arena, stmt->body);
    copy->other = ir_clone(arena, stmt->other);
    copy->list = (StmtList){0};
    FOR_EACH (child, stmt->list)
        PUSH(arena, copy->list, ir_clone(arena, child));
    return copy;
}

typedef struct Renaming {
    Arena *arena;
    GHashTable *fresh; /* Var -> its copy */
} Renaming;

static Var *renamed(const Renaming *renaming, Var *var)
{
    Var *fresh = g_hash_table_lookup(renaming->fresh, var);
    return fresh ? fresh : var;
}

static bool copy_declared(Stmt *stmt, void *data)
{
    const Renaming *renaming = data;
    if (stmt->kind == STMT_LABEL || (stmt->kind == STMT_DECL && stmt->var->storage == STORAGE_AUTO))
        g_hash_table_insert(renaming->fresh, stmt->var,
                            arena_copy(renaming->arena, stmt->var, sizeof(Var)));
    return true;
}

static bool rename_in_stmt(Stmt *stmt, void *data)
{
    stmt->var = renamed(data, stmt->var);
    return true;
}

static bool rename_in_expr(Expr *expr, void *data)
{
    if (expr->kind == EXPR_VAR)
        expr->var = renamed(data, expr->var);
    return true;
}

Stmt *ir_clone_fresh(Arena *arena, const Stmt *stmt)
{
    g_autoptr(GHashTable) fresh = g_hash_table_new(NULL, NULL);
    Renaming renaming = {arena, fresh};
    Stmt *copy = ir_clone(arena, stmt);

    ir_walk(copy, copy_declared, &renaming);
    ir_walk(copy, rename_in_stmt, &renaming);
    ir_walk_exprs(copy, rename_in_expr, &renaming);
    return copy;
}

static bool same_function(const Function *a, const Function *b)
{
    return a == b || (a && b && a->builtin != BUILTIN_NONE && strcmp(a->name, b->name) == 0);
}

static bool same_payload(const Expr *a, const Expr *b)
{
    switch (a->kind) {
    case EXPR_INT:
        return a->integer == b->integer;
    case EXPR_FLOAT:
    case EXPR_STRING:
        return strcmp(a->text, b->text) == 0;
    case EXPR_VAR:
        return a->var == b->var;
    case EXPR_FUNCTION:
    case EXPR_CALL:
        return same_function(a->function, b->function);
    case EXPR_MEMBER:
        return a->field == b->field;
    case EXPR_BLOCK:
    case EXPR_OPAQUE:
        return false;
    default:
        return true;
    }
}

bool ir_equal(const Expr *a, const Expr *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->op != b->op || a->arity != b->arity || !same_payload(a, b) ||
        !type_equal(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->arity; i++)
        if (!ir_equal(a->arg[i], b->arg[i]))
            return false;
    return true;
}

bool ir_is_int(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_INT && expr->integer == value;
}

bool ir_is_comparison(Op op)
{
    return op >= OP_LT && op <= OP_NE;
}

bool ir_is_scalar_var(const Expr *expr)
{
    return expr->kind == EXPR_VAR && type_is_scalar(expr->type);
}

Var *ir_root_var(const Expr *lvalue)
{
    while (lvalue->kind == EXPR_MEMBER || lvalue->op == OP_REAL || lvalue->op == OP_IMAG ||
           (lvalue->kind == EXPR_INDEX && lvalue->arg[0]->type->kind != TYPE_POINTER))
        lvalue = lvalue->arg[0];
    return lvalue->kind == EXPR_VAR ? lvalue->var : NULL;
}

typedef struct Search {
    const Var *var;
    bool found;
} Search;

static bool search_var(Expr *expr, void *data)
{
    Search *search = data;
    search->found |= expr->kind == EXPR_VAR && expr->var == search->var;
    return !search->found;
}

bool ir_mentions(const Expr *expr, const Var *var)
{
    Search search = {.var = var};
    ir_walk_expr((Expr *)expr, search_var, &search);
    return search.found;
}

bool ir_stmt_mentions(const Stmt *stmt, const Var *var)
{
    Search search = {.var = var};
    ir_walk_exprs((Stmt *)stmt, search_var, &search);
    return search.found;
}

bool vars_contain(const VarList *vars, const Var *var)
{
    FOR_EACH (member, *vars)
        if (member == var)
            return true;
    return false;
}

void vars_add(Arena *arena, VarList *vars, Var *var)
{
    if (!vars_contain(vars, var))
        PUSH(arena, *vars, var);
}

typedef struct Collection {
    Arena *arena;
    VarList vars, excluded;
} Collection;

static bool collect_declared(Stmt *stmt, void *data)
{
    Collection *c = data;
    if (stmt->kind == STMT_DECL)
        vars_add(c->arena, &c->vars, stmt->var);
    return true;
}

static bool collect_assigned(Stmt *stmt, void *data)
{
    Collection *c = data;
    if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR)
        vars_add(c->arena, &c->vars, stmt->target->var);
    return collect_declared(stmt, data);
}

static bool collect_used(Expr *expr, void *data)
{
    Collection *c = data;
    if (expr->kind == EXPR_VAR && !vars_contain(&c->excluded, expr->var))
        vars_add(c->arena, &c->vars, expr->var);
    return true;
}

VarList ir_declared_vars(Arena *arena, Stmt *stmt)
{
    Collection collection = {.arena = arena};
    ir_walk(stmt, collect_declared, &collection);
    return collection.vars;
}

VarList ir_assigned_vars(Arena *arena, Stmt *stmt)
{
    Collection collection = {.arena = arena};
    ir_walk(stmt, collect_assigned, &collection);
    return collection.vars;
}

VarList ir_free_vars(Arena *arena, Stmt *stmt)
{
    Collection collection = {.arena = arena, .excluded = ir_declared_vars(arena, stmt)};
    ir_walk_exprs(stmt, collect_used, &collection);
    return collection.vars;
}
