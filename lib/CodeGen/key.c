/* The key is the footprint's inputs. But one that only asks whether t is even, to choose between
 * two buffers, has the answer in its key and not t, so that the key comes round again. */
#include "CodeGen/key.h"

#include "IR/query.h"
#include "Partition/calls.h"

typedef struct Phases {
    Arena *arena;
    VarList fixed; /* the inputs that the body does not assign */
    StmtList declarations;
} Phases;

static bool is_phase(const Phases *phases, Expr *expr)
{
    ExprList nodes = ir_subexprs(phases->arena, expr);
    bool divides = false;

    FOR_EACH (node, nodes) {
        if (node->kind == EXPR_VAR ? !vars_contain(&phases->fixed, node->var)
                                   : node->kind == EXPR_CALL || !type_is_integer(node->type))
            return false;
        divides |= node->op == OP_FLOOR_DIV;
    }
    return divides && !ir_loads(expr);
}

static Expr *name_phase(Expr *expr, void *data)
{
    Phases *phases = data;
    Arena *arena = phases->arena;

    if (!ir_is_comparison(expr->op) || !is_phase(phases, expr))
        return expr;
    FOR_EACH (declaration, phases->declarations)
        if (ir_equal(declaration->expr, expr))
            return ir_var(arena, declaration->var);
    Var *phase = ir_temporary(arena, "phase", expr->type);
    PUSH(arena, phases->declarations, ir_decl(arena, phase, expr));
    return ir_var(arena, phase);
}

Stmt *key_prefix(Arena *arena, Stmt *body, VarList inputs, Var *sink)
{
    VarList assigned = ir_assigned_vars(arena, body), key = {0};
    Phases phases = {.arena = arena};
    Stmt *block = ir_block(arena);

    FOR_EACH (var, inputs)
        if (!vars_contain(&assigned, var))
            PUSH(arena, phases.fixed, var);
    ir_rewrite(body, name_phase, &phases);
    FOR_EACH (var, inputs)
        if (ir_stmt_mentions(body, var))
            PUSH(arena, key, var);
    FOR_EACH (declaration, phases.declarations) {
        ir_append(arena, block, declaration);
        PUSH(arena, key, declaration->var);
    }
    FOR_EACH (var, key)
        ir_append(arena, block,
                  RUNTIME_STMT(arena, "parcc_depends", ir_var(arena, sink),
                               ir_cast(arena, &type_long, ir_var(arena, var))));
    Expr *unchanged = RUNTIME_CALL(arena, "parcc_unchanged", &type_int, ir_var(arena, sink));
    ir_append(arena, block, ir_if(arena, unchanged, ir_return(arena, NULL), NULL));
    FOR_EACH (stmt, body->list)
        ir_append(arena, block, stmt);
    return block;
}
