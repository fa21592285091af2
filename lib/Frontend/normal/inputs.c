/* Turns what helpers take from outside into parameters:
 *
 *     a global scalar that none of them changes    its value
 *     any other global                             its address
 *     a pointer read from a parameter's struct     that pointer, which callers now read
 *
 * A caller that is itself a helper passes expressions of the same kinds, so this runs to a fixed
 * point. There is none for a walk along pointers, such as f(node->next), so helpers that may
 * chase pointers keep their loads. */
#include "Frontend/normal/lower.h"

typedef struct Lifter {
    Arena *arena;
    Job *job;
    VarList changed; /* written, or with their address taken, by any helper of the group */
    Helper *helper;
    VarList declared; /* by it */
    bool grew;
} Lifter;

static size_t first_input(const Helper *helper)
{
    return helper->copy->params.count - helper->inputs.count;
}

/* The parameter that callers set to `value`. */
static Expr *input(Lifter *lifter, Expr *value, const char *name)
{
    Helper *helper = lifter->helper;
    VarList *params = &helper->copy->params;

    for (size_t i = 0; i < helper->inputs.count; i++)
        if (ir_equal(helper->inputs.at[i], value))
            return ir_var(lifter->arena, params->at[first_input(helper) + i]);
    PUSH(lifter->arena, helper->inputs, value);
    PUSH(lifter->arena, *params, ir_temporary(lifter->arena, name, value->type));
    lifter->grew = true;
    return ir_var(lifter->arena, params->at[params->count - 1]);
}

static Expr *pointee(Arena *arena, Expr *pointer)
{
    return ir_index(arena, pointer, ir_long(arena, 0));
}

static Expr *lift_global(Lifter *lifter, Expr *use)
{
    Arena *arena = lifter->arena;
    Var *global = use->var;

    if (global->type->kind == TYPE_ARRAY) {
        Expr *first = input(lifter, ir_address(arena, pointee(arena, use)), global->name);
        return pointee(arena, ir_cast(arena, type_pointer(arena, global->type), first));
    }
    if (!type_is_scalar(global->type) || vars_contain(&lifter->changed, global))
        return pointee(arena, input(lifter, ir_address(arena, use), global->name));
    PUSH(arena, lifter->job->unaliased, (Unaliased){global, lifter->helper->source});
    return input(lifter, use, global->name);
}

/* The parameter p of a load such as p->a.b, p.a or *p; or NULL. */
static Expr *load_root(const Expr *load)
{
    while (load->kind == EXPR_MEMBER)
        load = load->arg[0];
    if (load->kind == EXPR_INDEX && ir_is_int(load->arg[1], 0) &&
        load->arg[0]->type->kind == TYPE_POINTER)
        load = load->arg[0];
    return load->kind == EXPR_VAR ? (Expr *)load : NULL;
}

/* Callers read the pointer even if the helper would not, so its root is never another such. */
static bool is_liftable(const Helper *helper, const Expr *load)
{
    const Expr *root = load_root(load);
    for (size_t i = 0; root && i < helper->copy->params.count; i++)
        if (helper->copy->params.at[i] == root->var)
            return i < first_input(helper) ||
                   !ir_is_memory(helper->inputs.at[i - first_input(helper)]);
    return false;
}

static Expr *lift(Expr *expr, void *data)
{
    Lifter *lifter = data;
    const Helper *helper = lifter->helper;

    expr = tree_refold(expr, lifter->arena);
    if (expr->kind == EXPR_VAR && !vars_contain(&lifter->declared, expr->var) &&
        !vars_contain(&helper->copy->params, expr->var))
        return lift_global(lifter, expr);
    return expr;
}

/* Not the pointers that are stored to or have their address taken: those stay, and are refused. */
static void lift_loads(Lifter *lifter, Expr **slot, bool is_read)
{
    Expr *expr = *slot;
    if (!expr)
        return;
    if (is_read && ir_is_memory(expr) && type_is_data_pointer(expr->type) &&
        is_liftable(lifter->helper, expr)) {
        *slot = input(lifter, expr, expr->kind == EXPR_MEMBER ? expr->field->name : "pointer");
        return;
    }
    for (size_t i = 0; i < expr->arity; i++)
        lift_loads(lifter, &expr->arg[i], expr->kind != EXPR_ADDRESS);
}

/* The nest may pass a null pointer that the helper would have left alone. */
static Expr *unless_null(Arena *arena, Expr *load)
{
    Expr *place = load;
    while (place->kind == EXPR_MEMBER)
        place = place->arg[0];
    if (place->kind != EXPR_INDEX || place->arg[0]->type->kind != TYPE_POINTER)
        return load;
    return ir_select(arena, ir_clone_expr(arena, place->arg[0]), load,
                     ir_int(arena, load->type, 0));
}

void inputs_pass(Arena *arena, const Helper *helper, Expr *call, bool from_nest)
{
    const VarList *params = &helper->copy->params;
    ExprList args = {call->arg, call->arity, call->arity};

    while (args.count < params->count) {
        Stmt holder = {.kind = STMT_EXPR};
        holder.expr = ir_clone_expr(arena, helper->inputs.at[args.count - first_input(helper)]);
        const Expr *root = ir_is_memory(holder.expr) ? load_root(holder.expr) : NULL;
        for (size_t i = 0; root && i < args.count; i++)
            if (params->at[i] == root->var) {
                ir_substitute(arena, &holder, params->at[i], args.at[i]);
                break;
            }
        Expr *value = ir_rewrite_expr(holder.expr, tree_refold, arena);
        value->location = call->location;
        PUSH(arena, args, from_nest && root ? unless_null(arena, value) : value);
    }
    call->arg = args.at;
    call->arity = args.count;
}

static void complete_calls(const Lifter *lifter, const Helper *caller)
{
    ExprList exprs = ir_exprs_in(lifter->arena, caller->copy->body);
    FOR_EACH (expr, exprs) {
        const Helper *callee = helper_called(lifter->job, expr);
        if (callee)
            inputs_pass(lifter->arena, callee, expr, false);
    }
}

static void lift_body(Lifter *lifter, Helper *helper)
{
    Stmt *body = helper->copy->body;
    lifter->helper = helper;
    lifter->declared = ir_declared_vars(lifter->arena, body);
    complete_calls(lifter, helper);
    ir_rewrite(body, lift, lifter);
    StmtList stmts = ir_stmts_in(lifter->arena, body);
    FOR_EACH (stmt, stmts) {
        if (lifter->job->may_chase)
            break;
        lift_loads(lifter, &stmt->target, false);
        lift_loads(lifter, &stmt->expr, true);
    }
}

bool inputs_lift(Arena *arena, Job *job, const HelperList *group)
{
    Lifter lifter = {.arena = arena, .job = job, .grew = true};
    Stmt *all = ir_block(arena);

    FOR_EACH (helper, *group) {
        complete_calls(&lifter, helper);
        ir_append(arena, all, helper->copy->body);
    }
    VarList addressed = tree_addressed(arena, all);
    lifter.changed = tree_written(arena, all);
    FOR_EACH (var, addressed)
        vars_add(arena, &lifter.changed, var);
    while (lifter.grew) {
        lifter.grew = false;
        FOR_EACH (helper, *group) {
            lift_body(&lifter, helper);
            if (helper->copy->params.count > HELPER_MAX_PARAMETERS)
                return false;
        }
    }
    return true;
}
