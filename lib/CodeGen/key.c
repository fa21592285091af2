/* The key is the footprint's inputs. One that changes from step to step, the *time*, would keep it
 * from ever coming round again, so two kinds of use are given by what they make of the time:
 *
 *     t % 100 == 0, t >= 1       a test of inputs alone, by its outcome: a phase
 *     row + t - 2 * (t / 2)      any other use, by t % p, if adding p to t changes none of them
 *
 * Neither does for both: the first kind may have a long period or none, and the second mixes the
 * time with values that are not inputs. */
#include "CodeGen/key.h"

#include "IR/query.h"
#include "Partition/calls.h"

typedef struct Phases {
    Arena *arena;
    VarList fixed; /* the inputs that the body does not assign */
    VarList times; /* those of them that the region does */
    StmtList declarations;
} Phases;

static bool is_phase(const Phases *phases, Expr *expr)
{
    if (!ir_is_comparison(expr->op) || !ir_mentions_any(expr, &phases->times))
        return false;
    ExprList nodes = ir_subexprs(phases->arena, expr);
    FOR_EACH (node, nodes)
        if (!type_is_integer(node->type) || node->kind == EXPR_CALL ||
            (node->kind == EXPR_VAR && !vars_contain(&phases->fixed, node->var)))
            return false;
    return true;
}

static Expr *name_phase(Expr *expr, void *data)
{
    Phases *phases = data;
    Arena *arena = phases->arena;

    if (!is_phase(phases, expr))
        return expr;
    FOR_EACH (declaration, phases->declarations)
        if (ir_equal(declaration->expr, expr))
            return ir_var(arena, declaration->var);
    Var *phase = ir_temporary(arena, "phase", expr->type);
    PUSH(arena, phases->declarations, ir_decl(arena, phase, ir_speculative(arena, expr)));
    return ir_var(arena, phase);
}

enum { LONGEST_PERIOD = 12 };

/* Tests whether adding `period` to `var` changes nothing. */
typedef struct Shift {
    const Var *var;
    int64_t period;
    bool matters;
} Shift;

/* By how much an expression changes. Sets `matters` if that is not a constant. */
static int64_t drift(Shift *shift, const Expr *expr)
{
    if (expr->kind == EXPR_VAR)
        return expr->var == shift->var ? shift->period : 0;
    if (expr->kind == EXPR_CAST && expr->type == &type_long)
        return drift(shift, expr->arg[0]);
    if (expr->kind != EXPR_BINARY) {
        shift->matters |= expr->kind == EXPR_BLOCK;
        for (size_t i = 0; i < expr->arity; i++)
            if (expr->arg[i] && drift(shift, expr->arg[i]) != 0)
                shift->matters = true;
        return 0;
    }
    const Expr *a = expr->arg[0], *b = expr->arg[1];
    int64_t left = drift(shift, a), right = drift(shift, b), product;
    if (expr->type->kind != TYPE_POINTER && (expr->op == OP_ADD || expr->op == OP_SUB))
        return expr->op == OP_ADD ? left + right : left - right;
    if (expr->op == OP_MUL && a->kind == EXPR_INT &&
        !__builtin_mul_overflow(a->integer, right, &product))
        return product;
    if (expr->op == OP_FLOOR_DIV && b->kind == EXPR_INT && b->integer > 0 && left % b->integer == 0)
        return left / b->integer;
    shift->matters |= ir_is_comparison(expr->op) ? left != right : left != 0 || right != 0;
    return 0;
}

static bool check_drift(Expr *expr, void *data)
{
    Shift *shift = data;
    if (drift(shift, expr) != 0)
        shift->matters = true;
    return false;
}

/* A variable, or its remainder if the body is periodic in it. */
static Expr *key_of(const Phases *phases, Stmt *body, Var *var)
{
    Arena *arena = phases->arena;
    Expr *value = ir_cast(arena, &type_long, ir_var(arena, var));
    if (var->type != &type_long || !vars_contain(&phases->times, var))
        return value;
    for (int64_t period = 2; period <= LONGEST_PERIOD; period++) {
        Shift shift = {var, period, false};
        ir_walk_exprs(body, check_drift, &shift);
        if (!shift.matters)
            return ir_binary(arena, OP_REM, value, ir_long(arena, period));
    }
    return value;
}

Stmt *key_prefix(Arena *arena, Stmt *body, VarList inputs, VarList changing, Var *sink)
{
    VarList assigned = ir_assigned_vars(arena, body), key = {0};
    Phases phases = {.arena = arena};
    Stmt *block = ir_block(arena);

    FOR_EACH (var, inputs)
        if (!vars_contain(&assigned, var))
            PUSH(arena, phases.fixed, var);
    FOR_EACH (var, phases.fixed)
        if (vars_contain(&changing, var))
            PUSH(arena, phases.times, var);
    ir_rewrite(body, name_phase, &phases);
    FOR_EACH (var, inputs)
        if (ir_stmt_mentions(body, var))
            PUSH(arena, key, var);
    FOR_EACH (declaration, phases.declarations) {
        ir_append(arena, block, declaration);
        PUSH(arena, key, declaration->var);
    }
    FOR_EACH (var, key)
        ir_append(
            arena, block,
            RUNTIME_STMT(arena, "parcc_depends", ir_var(arena, sink), key_of(&phases, body, var)));
    Expr *unchanged = RUNTIME_CALL(arena, "parcc_unchanged", &type_int, ir_var(arena, sink));
    ir_append(arena, block, ir_if(arena, unchanged, ir_return(arena, NULL), NULL));
    FOR_EACH (stmt, body->list)
        ir_append(arena, block, stmt);
    return block;
}
