/* Small questions about trees, the chief of them being what a statement can change. */
#include "Frontend/normal/tree.h"

Expr *tree_uncast(const Expr *expr)
{
    while (expr->kind == EXPR_CAST)
        expr = expr->arg[0];
    return (Expr *)expr;
}

bool tree_is_allocation(const Expr *expr)
{
    const Expr *call = tree_uncast(expr);
    if (call->kind != EXPR_CALL || !call->function || expr->type->kind != TYPE_POINTER)
        return false;
    Builtin builtin = call->function->builtin;
    return builtin == BUILTIN_MALLOC || builtin == BUILTIN_CALLOC || builtin == BUILTIN_STACK;
}

bool tree_has_call(const Expr *expr)
{
    bool found = expr->kind == EXPR_CALL && expr->function->builtin != BUILTIN_PURE;
    for (size_t i = 0; i < expr->arity && !found; i++)
        found = tree_has_call(expr->arg[i]);
    return found;
}

bool tree_has_effects(const Stmt *stmt)
{
    return stmt->kind == STMT_EXPR ||
           (stmt->kind == STMT_ASSIGN && ir_calls(tree_uncast(stmt->expr), BUILTIN_NONE));
}

size_t tree_size(const Expr *expr)
{
    size_t size = 1;
    for (size_t i = 0; i < expr->arity; i++)
        size += tree_size(expr->arg[i]);
    return size;
}

bool tree_holds_pointer(const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return tree_holds_pointer(type->base);
    FOR_EACH (field, type->fields)
        if (tree_holds_pointer(field.type))
            return true;
    return type->kind == TYPE_POINTER || type->kind == TYPE_OPAQUE;
}

static void add_root(Arena *arena, VarList *roots, const Expr *lvalue)
{
    Var *root = ir_root_var(lvalue);
    if (root)
        vars_add(arena, roots, root);
}

VarList tree_addressed(Arena *arena, const Stmt *stmt)
{
    ExprList exprs = ir_exprs_in(arena, (Stmt *)stmt);
    VarList roots = {0};
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_ADDRESS)
            add_root(arena, &roots, expr->arg[0]);
    return roots;
}

VarList tree_written(Arena *arena, const Stmt *stmt)
{
    ExprList exprs = ir_exprs_in(arena, (Stmt *)stmt);
    StmtList stmts = ir_stmts_in(arena, (Stmt *)stmt);
    VarList roots = {0};
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX)
            add_root(arena, &roots, expr->arg[0]);
    FOR_EACH (assign, stmts)
        if (assign->kind == STMT_ASSIGN)
            add_root(arena, &roots, assign->target);
    return roots;
}

typedef struct Effects {
    Arena *arena;
    VarList own, written;
    bool indirect; /* it stores through a pointer */
    bool shared;   /* it writes something that a pointer or a helper may read */
} Effects;

static bool is_shared(const Var *var)
{
    return var->escapes || var->storage != STORAGE_AUTO;
}

static bool note_effect(Stmt *stmt, void *data)
{
    Effects *effects = data;
    Var *root = stmt->kind == STMT_ASSIGN ? ir_root_var(stmt->target) : NULL;

    if (stmt->kind == STMT_DECL) {
        PUSH(effects->arena, effects->own, stmt->var);
    } else if (root && !vars_contain(&effects->own, root)) {
        vars_add(effects->arena, &effects->written, root);
        effects->shared |= is_shared(root);
    }
    if (tree_has_effects(stmt) || (stmt->kind == STMT_ASSIGN && !root))
        effects->indirect = effects->shared = true;
    return true;
}

/* `is_read` is false for an lvalue of which only the address matters. */
static bool is_changed(const Effects *effects, const Expr *expr, bool is_read)
{
    switch (expr->kind) {
    case EXPR_VAR:
        return is_read && (vars_contain(&effects->written, expr->var) ||
                           (effects->indirect && is_shared(expr->var)));
    case EXPR_ADDRESS:
        return is_changed(effects, expr->arg[0], false);
    case EXPR_MEMBER:
        return is_changed(effects, expr->arg[0], is_read);
    case EXPR_INDEX: {
        bool is_indirect = expr->arg[0]->type->kind == TYPE_POINTER;
        return (is_indirect && is_read && effects->shared) ||
               is_changed(effects, expr->arg[0], is_read || is_indirect) ||
               is_changed(effects, expr->arg[1], true);
    }
    default:
        for (size_t i = 0; i < expr->arity; i++)
            if (is_changed(effects, expr->arg[i], true))
                return true;
        return false;
    }
}

bool tree_changes(Arena *arena, Stmt *stmt, const Expr *expr)
{
    Effects effects = {.arena = arena};
    ir_walk(stmt, note_effect, &effects);
    return is_changed(&effects, expr, true);
}

Expr *tree_refold(Expr *expr, void *arena)
{
    if (expr->kind == EXPR_ADDRESS)
        return ir_cast(arena, expr->type, ir_address(arena, expr->arg[0]));
    if (expr->kind != EXPR_INDEX)
        return expr;
    Expr *base = expr->arg[0];
    if (base->kind == EXPR_INDEX && base->type->kind == TYPE_ARRAY && ir_is_int(base->arg[1], 0) &&
        base->arg[0]->kind == EXPR_CAST &&
        type_equal(base->arg[0]->arg[0]->type, type_pointer(arena, expr->type)))
        base = base->arg[0]->arg[0];
    Expr *element = ir_index(arena, base, expr->arg[1]);
    element->location = expr->location;
    return element;
}

Expr *tree_negate(Arena *arena, Expr *condition)
{
    Op op = condition->op;
    Expr **arg = condition->arg;

    if (op == OP_NOT)
        return arg[0];
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
        return ir_binary(arena, op == OP_LOGICAL_AND ? OP_LOGICAL_OR : OP_LOGICAL_AND,
                         tree_negate(arena, arg[0]), tree_negate(arena, arg[1]));
    /* A NaN is neither less nor greater. */
    if (op == OP_EQ || op == OP_NE || (ir_is_comparison(op) && arg[0]->type->kind != TYPE_FLOAT))
        return ir_binary(arena, ir_negated(op), arg[0], arg[1]);
    return ir_unary(arena, OP_NOT, condition);
}

void tree_hoist_declarations(Arena *arena, Stmt *from, Stmt *to)
{
    StmtList all = from->list;
    from->list = (StmtList){0};
    FOR_EACH (stmt, all)
        ir_append(arena, stmt->kind == STMT_DECL ? to : from, stmt);
}
