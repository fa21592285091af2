/* The last values of live-out counters and of pointers that a time loop swaps. They depend on no
 * data, so a copy of the nest that is stripped of everything else computes them. */
#include "Transform/schedule/model.h"

typedef struct Slicer {
    Arena *arena;
    const Table *table;
    VarList needed;
    bool failed;
} Slicer;

static void need(Slicer *slicer, Expr *expr)
{
    ExprList parts = ir_subexprs(slicer->arena, expr);
    slicer->failed |= expr && ir_loads(expr);
    FOR_EACH (part, parts) {
        slicer->failed |= part->kind == EXPR_CALL || part->type->kind == TYPE_FLOAT ||
                          part->type->kind == TYPE_COMPLEX;
        if (ir_is_scalar_var(part) && vars_contain(&slicer->table->assigned, part->var))
            vars_add(slicer->arena, &slicer->needed, part->var);
    }
}

/* What of `stmt` bears on the needed variables, or NULL. Adds those that it needs in turn. */
static Stmt *slice(Slicer *slicer, Stmt *stmt, bool in_loop)
{
    if (!stmt)
        return NULL;
    Stmt *copy = arena_copy(slicer->arena, stmt, sizeof *stmt);
    bool is_loop = stmt->kind == STMT_LOOP;

    copy->list = (StmtList){0};
    FOR_EACH (child, stmt->list)
        ir_append(slicer->arena, copy, slice(slicer, child, in_loop));
    copy->body = slice(slicer, stmt->body, in_loop || is_loop);
    copy->other = slice(slicer, stmt->other, in_loop || is_loop);
    if (!copy->body && !copy->other && copy->list.count == 0 &&
        !vars_contain(&slicer->needed,
                      stmt->kind == STMT_DECL ? stmt->var : ir_scalar_target(stmt)))
        return NULL;

    slicer->failed |= is_loop && (in_loop || ir_early_exit(slicer->arena, stmt) ||
                                  ir_jumps_out(slicer->arena, stmt->body));
    need(slicer, stmt->expr);
    copy->target = ir_clone_expr(slicer->arena, stmt->target);
    copy->expr = ir_clone_expr(slicer->arena, stmt->expr);
    if (stmt->body && !copy->body)
        copy->body = ir_block(slicer->arena);
    return copy;
}

bool model_slice(Model *model)
{
    Slicer slicer = {.arena = model->arena, .table = model->table};
    Stmt *body = model->table->nest->body;
    StmtList stmts = ir_stmts_in(model->arena, body);

    FOR_EACH (var, model->table->nest->live_out)
        if (type_is_scalar(var->type) && vars_contain(&model->table->assigned, var))
            PUSH(model->arena, slicer.needed, var);
    for (size_t known = 0; known < slicer.needed.count;) {
        known = slicer.needed.count;
        model->epilogue = slice(&slicer, body, false);
    }
    FOR_EACH (stmt, stmts)
        slicer.failed |= model->epilogue && stmt->kind == STMT_GOTO;
    return !slicer.failed;
}
