/* Recursive functions that are functions of their arguments alone. No pointer goes in or out, so
 * one can touch nothing but its own frames and the globals that it names. It gets its own copy of
 * those that are const tables, and the scalars that it only reads become extra parameters. */
#include "Frontend/normal/lower.h"

static bool is_function_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER && !type_is_data_pointer(type);
}

static bool passes_values(const Function *function)
{
    FOR_EACH (param, function->params)
        if (tree_holds_pointer(param->type) && !is_function_pointer(param->type))
            return false;
    return function->result->kind != TYPE_VOID && !tree_holds_pointer(function->result);
}

static bool makes_up_pointer(Arena *arena, Stmt *body)
{
    ExprList exprs = ir_exprs_in(arena, body);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER &&
            expr->arg[0]->type->kind != TYPE_POINTER)
            return true;
    return false;
}

/* Emits `body` with the tables that it needs. Returns whether it keeps to its own frames. */
static bool emit_closed(Lower *l, const Function *copy, Stmt *body)
{
    Arena *arena = l->arena;
    VarList free = ir_free_vars(arena, body);
    VarList written = tree_written(arena, body), addressed = tree_addressed(arena, body);
    bool is_open = makes_up_pointer(arena, body);

    FOR_EACH (var, free) {
        if (vars_contain(&copy->params, var))
            continue;
        Var *table = lower_table(l, var);
        if (table)
            ir_substitute(arena, body, var, ir_var(arena, table));
        else if (type_is_scalar(var->type) && var->type->kind != TYPE_POINTER &&
                 !vars_contain(&written, var) && !vars_contain(&addressed, var))
            vars_add(arena, &l->job->helper_inputs, var);
        else
            is_open = true;
    }
    lower_splice(l, body);
    return !is_open;
}

static void define(Lower *l, const Expr *site, const Helper *helper)
{
    Arena *arena = l->arena;
    Function *copy = helper->copy;
    ExprList args = {0};
    size_t next_target = 0;

    FOR_EACH (param, helper->source->params) {
        if (is_function_pointer(param->type)) {
            PUSH(arena, args, ir_clone_expr(arena, helper->targets.at[next_target++]));
            continue;
        }
        PUSH(arena, copy->params, ir_temporary(arena, param->name, param->type));
        PUSH(arena, args, ir_var(arena, copy->params.at[copy->params.count - 1]));
    }
    Lower whole = {.arena = arena, .job = l->job, .out = copy->body}, body = lower_aside(&whole);
    Expr *value = lower_inline(&body, helper->source, args.at, true);
    lower_emit(&body, NEW(arena, Stmt, .kind = STMT_RETURN, .expr = value));
    if (!emit_closed(&whole, copy, body.out))
        lower_refuse(l, REASON_RECURSION, site, helper->source->name);
    lower_split_records(&whole, &(VarList){0}, &(VarList){0});
    lower_finish(&whole);
}

static Function *find(const Job *job, const Helper *sought)
{
    FOR_EACH (helper, job->helpers) {
        bool same = helper.source == sought->source;
        for (size_t i = 0; same && i < helper.targets.count; i++)
            same = ir_equal(helper.targets.at[i], sought->targets.at[i]);
        if (same)
            return helper.copy;
    }
    return NULL;
}

Expr *lower_helper_call(Lower *l, const Expr *site, const Function *function, Expr *const *args)
{
    Arena *arena = l->arena;
    Job *job = l->job;
    Helper helper = {.source = function};
    ExprList values = {0};

    if (!passes_values(function))
        return lower_refuse(l, REASON_RECURSION, site, function->name);
    for (size_t i = 0; i < function->params.count; i++) {
        const Type *type = function->params.at[i]->type;
        ExprList *list = is_function_pointer(type) ? &helper.targets : &values;
        PUSH(arena, *list, ir_cast(arena, type, args[i]));
    }
    helper.copy = find(job, &helper);
    if (!helper.copy) {
        const char *name = arena_printf(arena, "parcc_%s_%" G_GINT64_FORMAT "_%zu", function->name,
                                        MAX(job->source->source->offset, 0), job->helpers.count);
        helper.copy = NEW(arena, Function, .name = name, .result = function->result,
                          .body = ir_block(arena), .location = function->location);
        PUSH(arena, job->helpers, helper);
        define(l, site, &helper);
    }
    return ir_call(arena, helper.copy, values.count, values.at);
}

static void pass_inputs(Arena *arena, Stmt *body, const VarList *inputs)
{
    ExprList exprs = ir_exprs_in(arena, body);
    FOR_EACH (call, exprs) {
        if (!ir_calls(call, BUILTIN_NONE))
            continue;
        ExprList args = {call->arg, call->arity, call->arity};
        FOR_EACH (var, *inputs)
            PUSH(arena, args, ir_var(arena, var));
        call->arg = args.at;
        call->arity = args.count;
    }
}

/* Helpers may call each other, so all get the same inputs. */
void lower_finish_helpers(Arena *arena, Job *job)
{
    pass_inputs(arena, job->nest.body, &job->helper_inputs);
    FOR_EACH (helper, job->helpers) {
        pass_inputs(arena, helper.copy->body, &job->helper_inputs);
        FOR_EACH (global, job->helper_inputs) {
            Var *param = ir_temporary(arena, global->name, global->type);
            PUSH(arena, helper.copy->params, param);
            ir_substitute(arena, helper.copy->body, global, ir_var(arena, param));
        }
        PUSH(arena, job->nest.helpers, helper.copy);
    }
}
