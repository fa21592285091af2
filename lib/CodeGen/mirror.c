/* A null pointer must stay null, which costs a test. Most kernels only follow their pointers, and
 * get a plain addition that compilers can hoist. */
#include "CodeGen/mirror.h"

#include "IR/query.h"

typedef struct Mirror {
    Arena *arena;
    Var *offset;
    bool keeps_null;
} Mirror;

static bool is_pointer(const Expr *expr)
{
    return expr && type_is_data_pointer(expr->type);
}

static bool observes_pointers(Arena *arena, Stmt *body)
{
    StmtList stmts = ir_stmts_in(arena, body);
    ExprList exprs = ir_exprs_in(arena, body);

    FOR_EACH (stmt, stmts)
        if (is_pointer(stmt->expr) && stmt->kind != STMT_DECL && stmt->kind != STMT_EXPR &&
            !ir_scalar_target(stmt))
            return true;
    FOR_EACH (expr, exprs) {
        bool tests = expr->kind == EXPR_SELECT || ir_calls(expr, BUILTIN_NONE) ||
                     (expr->kind != EXPR_INDEX && expr->kind != EXPR_CALL && !is_pointer(expr));
        for (size_t i = 0; tests && i < (expr->kind == EXPR_SELECT ? 1 : expr->arity); i++)
            if (is_pointer(expr->arg[i]))
                return true;
    }
    return false;
}

static Expr *shifted(const Mirror *mirror, Expr *pointer, Op direction, bool may_be_null)
{
    Arena *arena = mirror->arena;
    Expr *offset = ir_var(arena, mirror->offset);
    if (pointer->kind == EXPR_INT)
        return pointer;
    if (!may_be_null || !mirror->keeps_null)
        return ir_cast(arena, pointer->type,
                       ir_binary(arena, direction,
                                 ir_cast(arena, type_pointer(arena, &type_char), pointer), offset));
    Function *shift = ir_builtin(arena, "parcc_shift", BUILTIN_PURE, &type_void_pointer);
    return ir_cast(arena, pointer->type,
                   IR_CALL(arena, shift, ir_cast(arena, &type_void_pointer, pointer),
                           direction == OP_ADD ? offset : ir_unary(arena, OP_NEG, offset)));
}

typedef enum Role { ROLE_VALUE, ROLE_FOLLOWED, ROLE_PLACE } Role;

static Expr *translate(const Mirror *mirror, Expr *expr, Role role)
{
    for (size_t i = 0; i < expr->arity; i++)
        expr->arg[i] = translate(mirror, expr->arg[i],
                                 expr->kind == EXPR_ADDRESS ? ROLE_PLACE
                                 : expr->kind == EXPR_INDEX ? ROLE_FOLLOWED
                                                            : ROLE_VALUE);
    if (expr->kind == EXPR_CAST && !is_pointer(expr) && expr->type->kind != TYPE_BOOL &&
        is_pointer(expr->arg[0]))
        expr->arg[0] = shifted(mirror, expr->arg[0], OP_SUB, true);
    bool is_rank_zeros = expr->kind == EXPR_CAST ? !is_pointer(expr->arg[0])
                                                 : ir_is_memory(expr) && role != ROLE_PLACE;
    return is_pointer(expr) && is_rank_zeros ? shifted(mirror, expr, OP_ADD, role == ROLE_VALUE)
                                             : expr;
}

void mirror_translate(Arena *arena, Stmt *body, Var *offset)
{
    Mirror mirror = {arena, offset, observes_pointers(arena, body)};
    StmtList stmts = ir_stmts_in(arena, body);

    FOR_EACH (stmt, stmts) {
        if (stmt->target)
            stmt->target = translate(&mirror, stmt->target, ROLE_PLACE);
        if (stmt->expr && stmt->expr->kind != EXPR_INIT)
            stmt->expr = translate(&mirror, stmt->expr, ROLE_VALUE);
        if (is_pointer(stmt->target) && !ir_scalar_target(stmt))
            stmt->expr = shifted(&mirror, stmt->expr, OP_SUB, true);
    }
}
