/* Lowers calls: builtins stay, known functions are inlined, and a call through a pointer becomes
 * a choice among the functions that it can point to. */
#include "Frontend/normal/lower.h"

#include "IR/print.h"

enum { MAX_UNROLLED_DEPTH = 16, MAX_CALL_DEPTH = 100, MAX_BYSTANDER_SIZE = 2000 };

/* A call whose operands are lowered. arg[0] is the callee. */
typedef struct Call {
    const Expr *site;
    Expr **arg;
    size_t count;
    bool used;
} Call;

/* From right to left. */
static void lower_arguments(Lower *l, Expr *const *args, size_t count, Expr **values)
{
    if (count-- == 0)
        return;
    Lower later = lower_aside(l);
    values[count] = lower_expr(l, args[count], true);
    lower_arguments(&later, args, count, values);
    values[count] = lower_preserve(l, values[count], later.out);
    lower_splice(l, later.out);
}

static Expr *function_address(Arena *arena, Function *function, const Type *type)
{
    return NEW(arena, Expr, .kind = EXPR_FUNCTION, .type = type, .function = function);
}

static Call lower_operands(Lower *l, const Expr *site, bool used)
{
    size_t is_direct = site->function != NULL;
    Call call = {.site = site, .count = site->arity + is_direct, .used = used};
    call.arg = (Expr **)arena_alloc(l->arena, call.count * sizeof(Expr *));
    if (is_direct)
        call.arg[0] = function_address(l->arena, site->function, &type_void_pointer);
    lower_arguments(l, site->arg, site->arity, call.arg + is_direct);
    return call;
}

static Expr *rebuild(Arena *arena, const Call *call)
{
    Expr *expr = ir_call(arena, call->arg[0]->function, call->count - 1, call->arg + 1);
    expr->location = call->site->location;
    return expr;
}

Expr *lower_allocation(Lower *l, const Expr *site)
{
    Call call = lower_operands(l, tree_uncast(site), true);
    return rebuild(l->arena, &call);
}

/* A lone `result = e` at the end of `block` can be just e. */
static Expr *take_result(Arena *arena, Stmt *block, Var *result)
{
    const Stmt *last = block->list.at[block->list.count - 1];
    if (last->kind == STMT_ASSIGN && last->target->kind == EXPR_VAR &&
        last->target->var == result && !tree_is_allocation(last->expr) && !tree_has_effects(last)) {
        block->list.count--;
        if (!ir_stmt_mentions(block, result))
            return last->expr;
        block->list.count++;
    }
    return ir_var(arena, result);
}

Expr *lower_inline(Lower *l, const Function *function, Expr *const *args, bool used)
{
    Arena *arena = l->arena;
    Frame frame = lower_frame(arena, l->frame, function, function->body);
    Lower callee = lower_aside(l);
    callee.frame = &frame;
    callee.decides_exit = false;
    callee.on_break = callee.on_continue = NULL;
    frame.exit = jumps_label(arena, arena_printf(arena, "end_%s", function->name));
    if (used)
        frame.result = lower_temporary(&callee, arena_printf(arena, "%s_result", function->name),
                                       function->result);

    for (size_t i = 0; i < function->params.count; i++)
        lower_parameter(&callee, function->params.at[i], args[i]);
    lower_stmt(&callee, function->body);
    lower_emit(&callee, jumps_make(arena, STMT_LABEL, frame.exit));
    g_hash_table_unref(frame.bindings);

    jumps_structure(arena, callee.out);
    Expr *value = NULL;
    if (used)
        value = tree_collapse(arena, callee.out, take_result(arena, callee.out, frame.result), 0);
    lower_splice(l, callee.out);
    return value;
}

static Expr *lower_builtin(Lower *l, const Call *call)
{
    Builtin builtin = call->arg[0]->function->builtin;
    if (builtin == BUILTIN_PURE || builtin == BUILTIN_MATH)
        return rebuild(l->arena, call);
    if (tree_is_allocation(rebuild(l->arena, call)))
        return lower_spill(l, rebuild(l->arena, call));
    if (call->used)
        call->arg[1] = lower_spill(l, call->arg[1]);
    Expr *operation = rebuild(l->arena, call);
    host_blur(l, operation);
    lower_emit(l, ir_eval(l->arena, operation));
    return call->used ? ir_clone_expr(l->arena, call->arg[1]) : NULL;
}

static bool is_unknown(const Function *function)
{
    return !function->body && function->builtin == BUILTIN_NONE && function->effects.count == 0;
}

static Expr *lower_resolved(Lower *l, const Call *call);

/* Undoes an attempt, but for the work that it took. */
static void roll_back(Job *job, Job checkpoint)
{
    checkpoint.size = job->size;
    *job = checkpoint;
}

/* A copy, in which operand `slot` is `operand`. */
static Call with_operand(Arena *arena, const Call *call, size_t slot, const Expr *operand)
{
    Call copy = *call;
    copy.arg = (Expr **)arena_alloc(arena, call->count * sizeof(Expr *));
    for (size_t i = 0; i < call->count; i++)
        copy.arg[i] = ir_clone_expr(arena, i == slot ? operand : call->arg[i]);
    return copy;
}

/* Lowers `call` as if operand `slot` were `target`. Returns NULL, and leaves no trace, if that
 * is refused. */
static Stmt *try_target(Lower *l, const Call *call, size_t slot, const Expr *target, Var *result)
{
    Job checkpoint = *l->job;
    Lower arm = lower_aside(l);
    Call direct = with_operand(l->arena, call, slot, target);

    Expr *value = lower_resolved(&arm, &direct);
    if (lower_failed(l)) {
        roll_back(l->job, checkpoint);
        return NULL;
    }
    if (result)
        lower_emit(&arm, ir_set(l->arena, result, value));
    return arm.out;
}

static void assume(Lower *l, Expr *pointer, Expr *condition)
{
    FOR_EACH (known, l->job->nest.assumptions)
        if (ir_equal(known, condition))
            return;
    PUSH(l->arena, l->job->nest.assumptions, condition);
    PUSH(l->arena, l->job->fixed_pointers, pointer);
}

/* Branches over the functions that operand `slot` may point to and that can be lowered. That it
 * points to one of them is checked before the nest starts if it is a variable of the program's, and
 * otherwise like an assertion. */
static Expr *dispatch(Lower *l, const Call *call, size_t slot)
{
    Arena *arena = l->arena;
    Expr *pointer = call->arg[slot], *any = NULL;
    Stmt *choice = NULL;
    Lower all = lower_aside(l);
    Var *result = call->used ? lower_temporary(&all, "result", call->site->type) : NULL;
    bool is_free = pointer->kind == EXPR_VAR && pointer->var->spelling;

    if (!is_free) {
        Lower unknown = lower_aside(&all);
        pointer = lower_spill(&all, ir_clone_expr(arena, pointer));
        lower_exit(&unknown, call->site->location);
        choice = unknown.out;
    }
    FOR_EACH (function, l->job->unit->functions) {
        if (!function->address_taken || !type_equal(function->type, pointer->type->base))
            continue;
        Expr *target = function_address(arena, function, pointer->type);
        Stmt *arm = try_target(&all, call, slot, target, result);
        if (!arm)
            continue;
        Expr *test = ir_binary(arena, OP_EQ, ir_clone_expr(arena, pointer), target);
        choice = choice ? ir_if(arena, ir_clone_expr(arena, test), arm, choice) : arm;
        any = any ? ir_binary(arena, OP_LOGICAL_OR, any, test) : test;
    }
    if (!any)
        return lower_refuse(l, REASON_CALL, call->site, print_brief(arena, call->arg[slot]));
    if (is_free)
        assume(l, pointer, any);
    lower_emit(&all, choice);
    Expr *value = result ? tree_collapse(arena, all.out, ir_var(arena, result), 0) : NULL;
    lower_splice(l, all.out);
    return value;
}

static bool is_unknown_function(const Expr *operand)
{
    return operand->type->kind == TYPE_POINTER && !type_is_data_pointer(operand->type) &&
           operand->kind != EXPR_FUNCTION;
}

static int activations(const Frame *frame, const Function *function)
{
    return frame ? (frame->function == function) + activations(frame->caller, function) : 0;
}

/* A recursion that counts its depth from a constant ends when its test folds. */
static bool may_unroll(const Call *call, int depth)
{
    for (size_t i = 1; i < call->count && depth < MAX_UNROLLED_DEPTH; i++)
        if (call->arg[i]->kind == EXPR_INT && call->arg[i]->type->kind == TYPE_INT)
            return true;
    return false;
}

/* Returns false, and leaves no trace, if the callee cannot be a helper. */
static bool try_helper(Lower *l, const Call *call, bool may_chase, Expr **value)
{
    Job checkpoint = *l->job;
    l->job->may_chase |= may_chase;
    *value = lower_helper_call(l, call->site, call->arg[0]->function, call->arg + 1, call->used);
    l->job->may_chase = checkpoint.may_chase;
    if (l->job->refusal.reason != REASON_RECURSION)
        return true;
    roll_back(l->job, checkpoint);
    return false;
}

/* Calls a helper; failing that, inlines all levels; failing that, lets the helper chase pointers.
 */
static Expr *lower_recursion(Lower *l, const Call *call, int depth)
{
    const Function *function = call->arg[0]->function;
    Job checkpoint = *l->job;
    Expr *value;

    for (size_t slot = 1; depth == 1 && slot < call->count; slot++)
        if (is_unknown_function(call->arg[slot]))
            return dispatch(l, call, slot);
    if (depth == 1 && try_helper(l, call, false, &value))
        return value;
    if (may_unroll(call, depth)) {
        value = lower_inline(l, function, call->arg + 1, call->used);
        if (l->job->refusal.reason != REASON_LIMIT && l->job->refusal.reason != REASON_RECURSION)
            return value;
        roll_back(l->job, checkpoint);
    }
    if (depth == 1 && !l->job->nest.in_order && try_helper(l, call, true, &value))
        return value;
    return lower_refuse(l, REASON_RECURSION, call->site, function->name);
}

static Expr *lower_resolved(Lower *l, const Call *call)
{
    if (lower_failed(l))
        return lower_refuse(l, REASON_NONE, call->site, NULL);
    if (is_unknown_function(call->arg[0]))
        return dispatch(l, call, 0);
    const Function *function = call->arg[0]->function;
    if (function->builtin != BUILTIN_NONE)
        return lower_builtin(l, call);
    if (is_unknown(function))
        return lower_refuse(l, REASON_CALL, call->site, function->name);
    if (!function->body)
        return lower_effects(l, rebuild(l->arena, call), call->used);
    if (function->params.count != call->count - 1)
        return lower_refuse(l, REASON_UNSUPPORTED, call->site, "a variable number of arguments");
    if (l->frame->depth == MAX_CALL_DEPTH)
        return lower_refuse(l, REASON_LIMIT, call->site, "the depth of calls");
    int depth = activations(l->frame, function);
    return depth ? lower_recursion(l, call, depth)
                 : lower_inline(l, function, call->arg + 1, call->used);
}

/* Whether a driver could inline `function`, which may be NULL, for the call. Otherwise leaves no
 * trace. A large callee that runs no region is not worth a copy. */
static bool try_inlining(Lower *l, const Call *call, Function *function, Expr **value)
{
    Job checkpoint = *l->job;
    Lower aside = lower_aside(l);

    if (!function || !function->body || function->returns_twice ||
        activations(l->frame, function) > 0)
        return false;
    if (!g_hash_table_contains(l->job->driving->leaders, function))
        l->job->size_limit = MIN(l->job->size_limit, l->job->size + MAX_BYSTANDER_SIZE);
    Call copy =
        with_operand(l->arena, call, 0, function_address(l->arena, function, call->arg[0]->type));
    *value = lower_resolved(&aside, &copy);
    l->job->size_limit = checkpoint.size_limit;
    if (lower_failed(l)) {
        roll_back(l->job, checkpoint);
        return false;
    }
    lower_splice(l, aside.out);
    return true;
}

static Expr *lower_driven_call(Lower *l, const Expr *site, bool used)
{
    Call call = lower_operands(l, driver_name_function(l, site), used);
    Expr *value;

    if (lower_failed(l) || is_unknown_function(call.arg[0]))
        return lower_refuse(l, REASON_CALL, site, "a pointer");
    Function *function = call.arg[0]->function;
    if (function->builtin != BUILTIN_NONE)
        return lower_builtin(l, &call);
    if (!l->job->unit->lends_memory && host_can_call(l, site))
        return host_call(l, rebuild(l->arena, &call), used);
    return try_inlining(l, &call, function, &value) ||
                   try_inlining(l, &call, driver_screen(l->arena, function), &value)
               ? value
               : driver_call_unseen(l, site, rebuild(l->arena, &call), used);
}

Expr *lower_call(Lower *l, const Expr *site, bool used)
{
    if (l->job->driving)
        return lower_driven_call(l, site, used);
    if (exits_in(site) && !(host_may_exit(l) && site->function->body)) {
        if (!host_exit(l, site))
            lower_exit(l, site->location);
        return used ? ir_var(l->arena, lower_temporary(l, "unreached", site->type)) : NULL;
    }
    if (site->function && is_unknown(site->function) && l->job->unit->lends_memory)
        return lower_refuse(l, REASON_CALL, site, site->function->name);
    bool is_output = !used && output_is_call(site);
    if (!is_output && host_can_call(l, site)) {
        Call call = lower_operands(l, site, used);
        return host_call(l, rebuild(l->arena, &call), used);
    }
    /* Blame the call itself ahead of its arguments. */
    if (site->function && is_unknown(site->function) && !is_output)
        return lower_refuse(l, REASON_CALL, site, site->function->name);
    Call call = lower_operands(l, site, used);
    if (!is_output)
        return lower_resolved(l, &call);
    lower_output(l, rebuild(l->arena, &call));
    return NULL;
}
