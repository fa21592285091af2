/* Questions about normal-form trees. */
#include "IR/query.h"

typedef struct Gathering {
    Arena *arena;
    ExprList exprs;
    StmtList stmts;
} Gathering;

static bool gather_expr(Expr *expr, void *data)
{
    Gathering *gathering = data;
    PUSH(gathering->arena, gathering->exprs, expr);
    return true;
}

static bool gather_stmt(Stmt *stmt, void *data)
{
    Gathering *gathering = data;
    PUSH(gathering->arena, gathering->stmts, stmt);
    return true;
}

ExprList ir_subexprs(Arena *arena, Expr *expr)
{
    Gathering gathering = {.arena = arena};
    ir_walk_expr(expr, gather_expr, &gathering);
    return gathering.exprs;
}

ExprList ir_exprs_in(Arena *arena, Stmt *stmt)
{
    Gathering gathering = {.arena = arena};
    ir_walk_exprs(stmt, gather_expr, &gathering);
    return gathering.exprs;
}

StmtList ir_stmts_in(Arena *arena, Stmt *stmt)
{
    Gathering gathering = {.arena = arena};
    ir_walk(stmt, gather_stmt, &gathering);
    return gathering.stmts;
}

bool ir_is_memory(const Expr *expr)
{
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER || expr->kind == EXPR_STRING ||
           (expr->kind == EXPR_VAR && !type_is_scalar(expr->type));
}

static bool address_loads(const Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER)
        return address_loads(lvalue->arg[0]);
    if (lvalue->kind != EXPR_INDEX)
        return false;
    const Expr *base = lvalue->arg[0];
    return ir_loads(lvalue->arg[1]) ||
           (base->type->kind == TYPE_POINTER ? ir_loads(base) : address_loads(base));
}

bool ir_loads(const Expr *expr)
{
    if (!expr)
        return false;
    if (expr->kind == EXPR_ADDRESS)
        return address_loads(expr->arg[0]);
    for (size_t i = 0; i < expr->arity; i++)
        if (ir_loads(expr->arg[i]))
            return true;
    return ir_is_memory(expr) || ir_calls(expr, BUILTIN_NONE);
}

bool ir_mentions_any(const Expr *expr, const VarList *vars)
{
    if (!expr)
        return false;
    for (size_t i = 0; i < expr->arity; i++)
        if (ir_mentions_any(expr->arg[i], vars))
            return true;
    return expr->kind == EXPR_VAR && vars_contain(vars, expr->var);
}

typedef struct Tally {
    const Var *var;
    size_t uses;
} Tally;

static bool count_use(Expr *expr, void *data)
{
    Tally *tally = data;
    tally->uses += expr->kind == EXPR_VAR && expr->var == tally->var;
    return true;
}

size_t ir_count_uses(Stmt *stmt, const Var *var)
{
    Tally tally = {.var = var};
    ir_walk_exprs(stmt, count_use, &tally);
    return tally.uses;
}

bool ir_calls(const Expr *expr, Builtin builtin)
{
    return expr->kind == EXPR_CALL && expr->function && expr->function->builtin == builtin;
}

Effect ir_effect(const Expr *call, size_t i)
{
    if (ir_calls(call, BUILTIN_MEMSET) || ir_calls(call, BUILTIN_MEMCPY))
        return (Effect){.reads = i == 1 && ir_calls(call, BUILTIN_MEMCPY), .writes = i == 0};
    return i < call->function->effects.count ? call->function->effects.at[i] : (Effect){0};
}

bool ir_has_call(Arena *arena, Stmt *stmt, Builtin builtin)
{
    ExprList exprs = ir_exprs_in(arena, stmt);
    FOR_EACH (expr, exprs)
        if (ir_calls(expr, builtin))
            return true;
    return false;
}

bool ir_may_set_errno(Arena *arena, Stmt *stmt)
{
    return ir_has_call(arena, stmt, BUILTIN_MATH) || ir_has_call(arena, stmt, BUILTIN_NONE);
}

bool ir_branches(const Expr *expr)
{
    return expr->kind == EXPR_SELECT || expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR;
}

Var *ir_scalar_target(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN && ir_is_scalar_var(stmt->target) ? stmt->target->var : NULL;
}

bool ir_is_logged(const Stmt *stmt)
{
    const Expr *place = stmt->target;
    while (place && place->arity > 0 && place->kind != EXPR_CALL)
        place = place->arg[0];
    return place && ir_calls(place, BUILTIN_RUNTIME);
}

bool ir_encloses(const Stmt *outer, const Stmt *stmt)
{
    if (!outer || outer == stmt)
        return outer;
    FOR_EACH (child, outer->list)
        if (ir_encloses(child, stmt))
            return true;
    return ir_encloses(outer->body, stmt) || ir_encloses(outer->other, stmt);
}

static bool find_own_jump(Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE)
        gather_stmt(stmt, data);
    return stmt->kind != STMT_LOOP;
}

static Stmt *goto_out_of(Arena *arena, Stmt *stmt)
{
    StmtList inside = ir_stmts_in(arena, stmt);
    VarList labels = {0};
    FOR_EACH (label, inside)
        if (label->kind == STMT_LABEL)
            PUSH(arena, labels, label->var);
    FOR_EACH (jump, inside)
        if (jump->kind == STMT_GOTO && !vars_contain(&labels, jump->var))
            return jump;
    return NULL;
}

bool ir_jumps_out(Arena *arena, Stmt *stmt)
{
    Gathering jumps = {.arena = arena};
    ir_walk(stmt, find_own_jump, &jumps);
    return jumps.stmts.count > 0 || goto_out_of(arena, stmt);
}

Stmt *ir_early_exit(Arena *arena, Stmt *loop)
{
    Gathering jumps = {.arena = arena};
    ir_walk(loop->body, find_own_jump, &jumps);
    ir_walk(loop->other, find_own_jump, &jumps);
    FOR_EACH (jump, jumps.stmts)
        if (jump->kind == STMT_BREAK)
            return jump;
    return goto_out_of(arena, loop);
}

bool ir_widens(const Type *from, const Type *to)
{
    if (!type_is_integer(from) || to->kind != TYPE_INT)
        return false;
    if (from->kind == TYPE_BOOL)
        return true;
    return from->is_signed == to->is_signed ? from->size <= to->size
                                            : to->is_signed && from->size < to->size;
}

Expr *ir_without_widening(Expr *expr)
{
    while (expr->kind == EXPR_CAST && ir_widens(expr->arg[0]->type, expr->type))
        expr = expr->arg[0];
    return expr;
}

static bool is_nonzero(const Expr *expr)
{
    if (expr->kind == EXPR_SELECT)
        return ir_equal(expr->arg[0], expr->arg[1]) && is_nonzero(expr->arg[2]);
    return expr->kind == EXPR_INT && expr->integer != 0;
}

/* Divides by 1 for 0, and in longs, as INT_MIN / -1 traps too. */
static Expr *guard_divisor(Expr *expr, void *data)
{
    Arena *arena = data;
    const Type *type = expr->type;
    if ((expr->op != OP_DIV && expr->op != OP_REM) ||
        (!type_is_integer(type) && type->kind != TYPE_WIDE) || is_nonzero(expr->arg[1]))
        return expr;
    const Type *wide = type_equal(type, &type_int) ? &type_long : type;
    Expr *divisor = ir_cast(arena, wide, expr->arg[1]);
    divisor = ir_select(arena, ir_clone_expr(arena, divisor), divisor, ir_int(arena, wide, 1));
    return ir_cast(arena, type,
                   ir_binary(arena, expr->op, ir_cast(arena, wide, expr->arg[0]), divisor));
}

Expr *ir_speculative(Arena *arena, const Expr *expr)
{
    return ir_rewrite_expr(ir_clone_expr(arena, expr), guard_divisor, arena);
}

Op ir_swapped(Op comparison)
{
    static const Op swapped[] = {[OP_LT] = OP_GT, [OP_LE] = OP_GE, [OP_GT] = OP_LT,
                                 [OP_GE] = OP_LE, [OP_EQ] = OP_EQ, [OP_NE] = OP_NE};
    return swapped[comparison];
}

Op ir_negated(Op comparison)
{
    static const Op negated[] = {[OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE,
                                 [OP_GE] = OP_LT, [OP_EQ] = OP_NE, [OP_NE] = OP_EQ};
    return negated[comparison];
}
