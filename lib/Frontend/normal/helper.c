/* Recursive functions cannot be inlined, so a nest calls copies of them, its helpers. A helper
 * names no outside variable (inputs.c), and says what it does through each pointer (effects.c). */
#include "Frontend/normal/lower.h"

static bool is_function_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER && !type_is_data_pointer(type);
}

/* Emits `body` after its own copies of the const tables that it reads. */
static void emit_with_tables(Lower *l, Stmt *body)
{
    VarList free = ir_free_vars(l->arena, body);
    FOR_EACH (var, free) {
        Var *table = lower_table(l, var);
        if (table)
            ir_substitute(l->arena, body, var, ir_var(l->arena, table));
    }
    lower_splice(l, body);
}

static void define(Arena *arena, Job *job, const Helper *helper)
{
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
    Lower whole = {.arena = arena, .job = job, .out = copy->body}, body = lower_aside(&whole);
    job->open_helpers++;
    Expr *value = lower_inline(&body, helper->source, args.at, copy->result->kind != TYPE_VOID);
    job->open_helpers--;
    if (value)
        lower_emit(&body, NEW(arena, Stmt, .kind = STMT_RETURN, .expr = value));
    emit_with_tables(&whole, body.out);
    lower_split_records(&whole, &(VarList){0}, &(VarList){0});
    lower_finish(&whole);
}

static Helper *find(const Job *job, const Helper *sought)
{
    FOR_EACH (helper, job->helpers) {
        bool same = helper->source == sought->source;
        for (size_t i = 0; same && i < helper->targets.count; i++)
            same = ir_equal(helper->targets.at[i], sought->targets.at[i]);
        if (same)
            return helper;
    }
    return NULL;
}

Helper *helper_called(const Job *job, const Expr *expr)
{
    FOR_EACH (helper, job->helpers)
        if (expr->kind == EXPR_CALL && expr->function == helper->copy)
            return helper;
    return NULL;
}

/* The helpers that one call from the nest gives rise to may call each other, so they are completed
 * together. */
static Helper *add(Lower *l, const Expr *site, const Helper *wanted)
{
    Arena *arena = l->arena;
    Job *job = l->job;
    size_t first = job->helpers.count;
    Helper *helper = arena_copy(arena, wanted, sizeof *wanted);
    const Function *source = helper->source;
    const char *name = arena_printf(arena, "parcc_%s_%" G_GINT64_FORMAT "_%zu", source->name,
                                    MAX(job->source->source->offset, 0), first);

    helper->copy = NEW(arena, Function, .name = name, .result = source->result,
                       .body = ir_block(arena), .location = source->location);
    PUSH(arena, job->helpers, helper);
    define(arena, job, helper);
    HelperList group = {job->helpers.at + first, job->helpers.count - first, 0};
    if (job->open_helpers == 0 && !lower_failed(l) &&
        !(inputs_lift(arena, job, &group) && effects_find(arena, job, &group)))
        lower_refuse(l, REASON_RECURSION, site, source->name);
    return helper;
}

/* A helper that only adds to *p is given a total of its own, which is then added to the variable.
 * Later passes see that as a reduction. */
static void redirect_totals(Lower *l, const Helper *helper, Expr *call, Stmt *after)
{
    Arena *arena = l->arena;
    for (size_t i = 0; i < call->arity; i++) {
        Expr *arg = call->arg[i];
        if (!(helper->only_adds >> i & 1) || arg->kind != EXPR_ADDRESS ||
            arg->arg[0]->kind != EXPR_VAR || !arg->arg[0]->var->spelling ||
            ir_count_uses(&(Stmt){.expr = call}, arg->arg[0]->var) > 1)
            continue;
        Var *variable = arg->arg[0]->var, *total = lower_temporary(l, "total", variable->type);
        total->escapes = true;
        lower_emit(l, ir_set(arena, total, ir_int(arena, total->type, 0)));
        call->arg[i] = ir_address(arena, ir_var(arena, total));
        Stmt *update =
            ir_set(arena, variable, ir_binary(arena, OP_ADD, arg->arg[0], ir_var(arena, total)));
        update->location = call->location;
        ir_append(arena, after, update);
        PUSH(arena, l->job->unaliased, (Unaliased){variable, helper->source});
    }
}

Expr *lower_helper_call(Lower *l, const Expr *site, const Function *function, Expr *const *args,
                        bool used)
{
    Arena *arena = l->arena;
    Helper wanted = {.source = function};
    ExprList values = {0};
    Stmt *after = ir_block(arena);

    if (tree_holds_pointer(function->result))
        return lower_refuse(l, REASON_RECURSION, site, function->name);
    for (size_t i = 0; i < function->params.count; i++) {
        const Type *type = function->params.at[i]->type;
        ExprList *list = is_function_pointer(type) ? &wanted.targets : &values;
        PUSH(arena, *list, ir_cast(arena, type, ir_clone_expr(arena, args[i])));
    }
    Helper *helper = find(l->job, &wanted);
    helper = helper ? helper : add(l, site, &wanted);
    if (lower_failed(l))
        return lower_refuse(l, REASON_NONE, site, NULL);
    Expr *call = ir_call(arena, helper->copy, values.count, values.at);
    call->location = site->location;
    if (l->job->open_helpers == 0) {
        inputs_pass(arena, helper, call, true);
        redirect_totals(l, helper, call, after);
    }
    Expr *value = lower_effects(l, call, used);
    lower_splice(l, after);
    return value;
}

void lower_finish_helpers(Arena *arena, Job *job)
{
    FOR_EACH (helper, job->helpers)
        PUSH(arena, job->nest.helpers, helper->copy);
    FOR_EACH (unaliased, job->unaliased)
        if (vars_contain(&job->nest.addressed, unaliased.var))
            refuse(&job->refusal, REASON_RECURSION, unaliased.function->location,
                   unaliased.function->name);
}
