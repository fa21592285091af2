/* Emitting statements while expressions wait. A lowered expression is evaluated only when its
 * consumer is emitted, so it is saved in a temporary if a statement that comes between could
 * change it, and only then. */
#include "Frontend/normal/lower.h"

Lower lower_aside(const Lower *l)
{
    Lower aside = *l;
    aside.out = ir_block(l->arena);
    aside.previous = l;
    return aside;
}

void lower_emit(Lower *l, Stmt *stmt)
{
    ir_append(l->arena, l->out, stmt);
}

void lower_splice(Lower *l, const Stmt *block)
{
    FOR_EACH (stmt, block->list)
        lower_emit(l, stmt);
}

Var *lower_temporary(Lower *l, const char *name, const Type *type)
{
    Var *var = ir_temporary(l->arena, name, type);
    lower_emit(l, ir_decl(l->arena, var, NULL));
    return var;
}

Expr *lower_spill(Lower *l, Expr *value)
{
    const char *name =
        value->kind == EXPR_VAR ? arena_printf(l->arena, "old_%s", value->var->name) : "value";
    Expr *copy = ir_var(l->arena, lower_temporary(l, name, value->type));
    copy->location = copy->var->location = value->location;
    lower_emit(l, ir_assign(l->arena, ir_clone_expr(l->arena, copy), value));
    return copy;
}

Expr *lower_effects(Lower *l, Expr *call, bool used)
{
    if (used)
        return lower_spill(l, call);
    lower_emit(l, ir_eval(l->arena, call));
    return NULL;
}

void lower_discard(Lower *l, Expr *value)
{
    if (tree_has_call(value))
        lower_spill(l, value);
}

Expr *lower_preserve(Lower *l, Expr *value, Stmt *later)
{
    /* Calls keep their order too, since the last that fails decides errno. */
    bool is_overtaken = later->list.count > 0 && tree_has_call(value);
    return is_overtaken || tree_changes(l->arena, later, value) ? lower_spill(l, value) : value;
}

void lower_pin(Lower *l, Expr *place, Stmt *later)
{
    for (size_t i = 0; i < place->arity; i++) {
        if (type_is_scalar(place->arg[i]->type))
            place->arg[i] = lower_preserve(l, place->arg[i], later);
        else
            lower_pin(l, place->arg[i], later);
    }
}

Lower lower_sequenced(const Lower *l)
{
    Lower sequenced = *l;
    sequenced.deferred = ir_block(l->arena);
    return sequenced;
}

Expr *lower_settle(Lower *l, Expr *value)
{
    if (value)
        value = lower_preserve(l, value, l->deferred);
    lower_splice(l, l->deferred);
    l->deferred->list.count = 0;
    return value;
}

/* Looks back along straight-line code for the assignment that gave a variable its value. */
bool lower_is_nonnull(const Lower *l, Expr *pointer)
{
    const Job *job = l->job;
    bool recovers = !l->decides_exit, in_helper = job->open_helpers > 0;
    for (; l && pointer->kind == EXPR_VAR; l = l->previous) {
        for (size_t i = l->out->list.count; pointer->kind == EXPR_VAR && i-- > 0;) {
            Stmt *stmt = l->out->list.at[i];
            if (stmt->kind == STMT_ASSIGN && ir_equal(stmt->target, pointer))
                pointer = tree_uncast(stmt->expr);
            else if (stmt->kind == STMT_LABEL || tree_changes(l->arena, stmt, pointer))
                return false;
        }
    }
    if (tree_is_allocation(pointer) && !job->driving) {
        /* No guard sees inside a helper, so it keeps its test. */
        bool presumes = !(recovers && in_helper);
        pointer->recoverable |= recovers;
        pointer->presumed |= presumes;
        return presumes;
    }
    return pointer->kind == EXPR_FUNCTION ||
           (pointer->kind == EXPR_ADDRESS && ir_root_var(pointer->arg[0]));
}

Expr *lower_refuse(Lower *l, Reason reason, const Expr *site, const char *culprit)
{
    refuse(&l->job->refusal, reason, site->location, culprit);
    return ir_var(l->arena, ir_temporary(l->arena, "refused", site->type));
}

bool lower_failed(const Lower *l)
{
    return l->job->refusal.reason != REASON_NONE;
}
