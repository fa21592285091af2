/* Finds what helpers may do through their pointer parameters.
 *
 * A helper may not store a pointer, or convert between one and an integer. So each pointer in it
 * derives from its parameters, or points to memory that the helper made itself, or was loaded.
 * Which of these is found for each variable, regardless of control flow. A loaded pointer may only
 * be read through. */
#include "Frontend/normal/lower.h"

#include <string.h>

typedef uint64_t ParameterSet;
#define LOADED ((ParameterSet)1 << HELPER_MAX_PARAMETERS)

typedef struct Survey {
    Arena *arena;
    Job *job;
    const HelperList *group;
    Helper *helper;
    GHashTable *origins;       /* pointer Var -> ParameterSet */
    ParameterSet overwritten;  /* as bytes, which could change a pointer kept there */
    ExprList chased, followed; /* as in Nest */
    bool changed, failed;
} Survey;

static ParameterSet *origins_slot(Survey *s, const Var *var)
{
    if (!g_hash_table_contains(s->origins, var))
        g_hash_table_insert(s->origins, (void *)var, NEW(s->arena, ParameterSet, 0));
    return g_hash_table_lookup(s->origins, var);
}

/* The element p[i] that `place` is part of, or NULL if it is part of a variable. */
static const Expr *dereference_in(const Expr *place)
{
    while (place->kind == EXPR_MEMBER ||
           (place->kind == EXPR_INDEX && place->arg[0]->type->kind != TYPE_POINTER))
        place = place->arg[0];
    return place->kind == EXPR_INDEX ? place : NULL;
}

static ParameterSet origins_of(Survey *s, const Expr *pointer)
{
    if (pointer->kind == EXPR_VAR)
        return *origins_slot(s, pointer->var);
    if (pointer->kind == EXPR_ADDRESS) {
        const Expr *element = dereference_in(pointer->arg[0]);
        return element ? origins_of(s, element->arg[0]) : 0;
    }
    if (ir_is_memory(pointer))
        return LOADED;
    ParameterSet set = 0;
    for (size_t i = 0; i < pointer->arity; i++)
        if (pointer->arg[i]->type->kind == TYPE_POINTER)
            set |= origins_of(s, pointer->arg[i]);
    return set;
}

static bool is_chased(Survey *s, const Expr *pointer)
{
    return origins_of(s, pointer) & (LOADED | s->helper->chases);
}

static bool is_parameter(const Survey *s, const Expr *expr)
{
    return expr->kind == EXPR_VAR && vars_contain(&s->helper->copy->params, expr->var);
}

/* Parameters are never assigned, so p[0] is the same object all through the helper. */
static void touch(Survey *s, const Expr *pointer, Effect effect)
{
    ParameterSet set = origins_of(s, pointer);
    bool stays = effect.pointee_only && is_parameter(s, pointer);

    if (!effect.reads && !effect.writes)
        return;
    FOR_EACH (known, s->helper->copy->effects) {
        if (!(set >> (known_at - s->helper->copy->effects.at) & 1))
            continue;
        *known_at = (Effect){known.reads || effect.reads, known.writes || effect.writes,
                             known.pointee_only && stays};
        s->changed |= memcmp(&known, known_at, sizeof known) != 0;
    }
}

static void visit(Survey *s, const Expr *expr);

static void visit_place(Survey *s, const Expr *place, Effect effect)
{
    const Expr *element = dereference_in(place);
    if (effect.reads && place->type->kind == TYPE_POINTER) {
        s->failed |= !s->job->may_chase || !type_is_data_pointer(place->type);
        PUSH(s->arena, s->followed, (Expr *)place);
    }
    if (element && is_chased(s, element->arg[0])) {
        s->failed |= effect.writes;
        if (effect.reads)
            PUSH(s->arena, s->chased, (Expr *)place);
    }
    s->failed |= effect.writes && tree_holds_pointer(place->type) &&
                 (element || type_is_scalar(place->type));
    if (element) {
        effect.pointee_only = ir_is_int(element->arg[1], 0);
        touch(s, element->arg[0], effect);
        if (effect.writes && element == place && place->type->size == 1)
            s->overwritten |= origins_of(s, element->arg[0]);
    }
    for (; place->kind == EXPR_MEMBER || place->kind == EXPR_INDEX; place = place->arg[0]) {
        if (place->kind == EXPR_INDEX)
            visit(s, place->arg[1]);
        if (place == element) {
            visit(s, place->arg[0]);
            return;
        }
    }
    if (place->kind != EXPR_VAR)
        visit(s, place);
}

/* No check reaches into the C library, or into a helper that is complete already. */
static void pass_chased(Survey *s, Helper *callee, size_t i)
{
    bool is_open = false;
    FOR_EACH (helper, *s->group)
        is_open |= helper == callee;
    s->failed |= !is_open;
    if (is_open && !(callee->chases >> i & 1)) {
        callee->chases |= (ParameterSet)1 << i;
        s->changed = true;
    }
}

static void visit_call(Survey *s, const Expr *call)
{
    Helper *helper = helper_called(s->job, call);
    Builtin builtin = call->function->builtin;

    s->failed |= builtin == BUILTIN_TRAP || builtin == BUILTIN_PRINT;
    s->failed |= builtin == BUILTIN_FREE && origins_of(s, call->arg[0]);
    for (size_t i = 0; i < call->arity; i++) {
        Effect effect = ir_effect(call, i);
        touch(s, call->arg[i], effect);
        if (call->arg[i]->type->kind == TYPE_POINTER && is_chased(s, call->arg[i]))
            pass_chased(s, helper, i);
        if (effect.writes && (!helper || tree_uncast(call->arg[i]) != call->arg[i]))
            s->overwritten |= origins_of(s, call->arg[i]);
    }
}

static void visit(Survey *s, const Expr *expr)
{
    if (!expr || expr->kind == EXPR_INIT)
        return;
    if (expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX) {
        visit_place(s, expr, (Effect){.reads = true});
    } else if (expr->kind == EXPR_ADDRESS) {
        visit_place(s, expr->arg[0], (Effect){0});
    } else {
        for (size_t i = 0; i < expr->arity; i++)
            visit(s, expr->arg[i]);
    }
    if (expr->kind == EXPR_CALL)
        visit_call(s, expr);
    if (expr->kind == EXPR_CAST && expr->type->kind != TYPE_BOOL)
        s->failed |=
            (expr->type->kind == TYPE_POINTER) != (expr->arg[0]->type->kind == TYPE_POINTER);
}

static bool visit_stmt(Stmt *stmt, void *data)
{
    Survey *s = data;
    const Var *var = ir_scalar_target(stmt);

    visit(s, stmt->expr);
    if (stmt->kind == STMT_DECL) /* or it could be set behind the survey's back */
        s->failed |= stmt->var->type->kind == TYPE_POINTER && stmt->var->escapes;
    if (stmt->kind == STMT_ASSIGN && !var)
        visit_place(s, stmt->target, (Effect){.writes = true});
    if (var && var->type->kind == TYPE_POINTER) {
        ParameterSet set = origins_of(s, stmt->expr), *known = origins_slot(s, var);
        s->changed |= (set & ~*known) != 0;
        *known |= set;
    }
    return true;
}

/* Whether `stmt` is p[0] = p[0] + e, in integers that are no narrower. */
static bool adds_to(const Stmt *stmt, const Var *pointer)
{
    const Expr *target = stmt->target;
    if (stmt->kind != STMT_ASSIGN || target->kind != EXPR_INDEX || target->type->kind != TYPE_INT ||
        target->arg[0]->kind != EXPR_VAR || target->arg[0]->var != pointer ||
        !ir_is_int(target->arg[1], 0))
        return false;
    const Expr *sum = stmt->expr->kind == EXPR_CAST ? stmt->expr->arg[0] : stmt->expr;
    return (sum->op == OP_ADD || sum->op == OP_SUB) && sum->type->kind == TYPE_INT &&
           ir_equal(ir_without_widening(sum->arg[0]), target);
}

/* Keeps in `only_adds` the parameters of which every use adds to p[0], here or in a callee. */
static void check_totals(Survey *s)
{
    Helper *helper = s->helper;
    StmtList stmts = ir_stmts_in(s->arena, helper->copy->body);

    for (size_t k = 0; k < helper->copy->params.count; k++) {
        const Var *param = helper->copy->params.at[k];
        size_t uses = 0;
        FOR_EACH (stmt, stmts) {
            const Expr *call = stmt->expr ? tree_uncast(stmt->expr) : NULL;
            const Helper *callee = call ? helper_called(s->job, call) : NULL;
            uses += adds_to(stmt, param) ? 2 : 0;
            for (size_t i = 0; callee && i < call->arity; i++)
                uses += callee->only_adds >> i & 1 && call->arg[i]->kind == EXPR_VAR &&
                        call->arg[i]->var == param;
        }
        bool holds = param->type->kind == TYPE_POINTER && param->type->base->kind == TYPE_INT &&
                     uses == ir_count_uses(helper->copy->body, param);
        s->changed |= !holds && helper->only_adds >> k & 1;
        helper->only_adds &= ~((ParameterSet)!holds << k);
    }
}

static void survey(Survey *s, Helper *helper)
{
    s->helper = helper;
    s->overwritten = 0;
    ir_walk(helper->copy->body, visit_stmt, s);
    check_totals(s);
    FOR_EACH (input, helper->inputs) {
        const Expr *element = ir_is_memory(input) ? dereference_in(input) : NULL;
        s->failed |= element && origins_of(s, element->arg[0]) & s->overwritten;
    }
}

bool effects_find(Arena *arena, Job *job, const HelperList *group)
{
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    Survey s = {.arena = arena, .job = job, .group = group, .origins = origins, .changed = true};

    FOR_EACH (helper, *group) {
        helper->only_adds = UINT64_MAX;
        FOR_EACH (param, helper->copy->params) {
            *origins_slot(&s, param) = (ParameterSet)(param->type->kind == TYPE_POINTER)
                                       << helper->copy->effects.count;
            PUSH(arena, helper->copy->effects, (Effect){.pointee_only = true});
        }
    }
    while (s.changed && !s.failed) {
        s.changed = false;
        s.chased.count = s.followed.count = 0;
        FOR_EACH (helper, *group)
            survey(&s, helper);
    }
    FOR_EACH (place, s.chased)
        PUSH(arena, job->nest.chased, place);
    FOR_EACH (load, s.followed)
        PUSH(arena, job->nest.followed, load);
    return !s.failed;
}
