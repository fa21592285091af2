/* The steps to normal form, and the facts that a Nest states about its body. */
#include "Frontend/census.h"
#include "Frontend/normal/liveness.h"
#include "Frontend/normal/lower.h"

static bool note_mention(Expr *expr, void *data)
{
    if (expr->kind == EXPR_VAR)
        g_hash_table_add(data, expr->var);
    return true;
}

/* Drops unused declarations, and braces that say nothing. */
static bool tidy_block(Stmt *block, void *data)
{
    size_t kept = 0;
    FOR_EACH (stmt, block->list)
        if (stmt->kind != STMT_DECL || g_hash_table_contains(data, stmt->var))
            block->list.at[kept++] = stmt;
    block->list.count = kept;
    if (kept == 1 && block->list.at[0]->kind == STMT_BLOCK)
        block->list = block->list.at[0]->list;
    return true;
}

static const Expr *find_address_cast(Arena *arena, Stmt *body)
{
    ExprList exprs = ir_exprs_in(arena, body);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT &&
            expr->arg[0]->type->kind == TYPE_POINTER)
            return expr;
    return NULL;
}

/* The copy of a local has only its type's natural alignment, which its address would show. */
static void check_local_addresses(Arena *arena, Job *job)
{
    const Expr *cast = find_address_cast(arena, job->nest.body);
    VarList declared = ir_declared_vars(arena, job->nest.body);
    FOR_EACH (var, declared)
        if (cast && var->escapes)
            refuse(&job->refusal, REASON_UNSUPPORTED, cast->location,
                   "an address as an integer, where it may be a local's,");
}

/* Whether a pointer that `body` makes may outlive it. */
static bool may_leak_pointer(Arena *arena, Stmt *body, const VarList *dead)
{
    StmtList stmts = ir_stmts_in(arena, body);
    FOR_EACH (stmt, stmts) {
        const Var *holder = ir_scalar_target(stmt);
        if (stmt->kind == STMT_ASSIGN && stmt->target->type->kind == TYPE_POINTER &&
            (!holder || holder->escapes || (holder->spelling && !vars_contain(dead, holder))))
            return true;
    }
    return find_address_cast(arena, body) != NULL;
}

static bool compares_pointers(Arena *arena, Stmt *body)
{
    ExprList exprs = ir_exprs_in(arena, body);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_BINARY && (ir_is_comparison(expr->op) || expr->op == OP_SUB) &&
            expr->arg[1]->type->kind == TYPE_POINTER && !ir_is_int(expr->arg[0], 0) &&
            !ir_is_int(expr->arg[1], 0))
            return true;
    return false;
}

/* A copy of a static table can stand in for its contents, but not for its address. */
static void check_table_address(Lower *l, const Var *table)
{
    if (may_leak_pointer(l->arena, l->out, &(VarList){0}) || compares_pointers(l->arena, l->out))
        refuse(
            &l->job->refusal, REASON_UNSUPPORTED, table->location,
            arena_printf(l->arena, "keeping or comparing the address of static '%s'", table->name));
}

void lower_finish(Lower *l)
{
    const Stmt *jump = jumps_find_irregular(l->arena, l->out);
    if (jump)
        refuse(&l->job->refusal, REASON_JUMP, jump->location,
               arena_printf(l->arena, "'goto %s'", jump->var->name));

    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    ir_walk_exprs(l->out, note_mention, mentioned);
    ir_walk(l->out, tidy_block, mentioned);

    VarList declared = ir_declared_vars(l->arena, l->out);
    VarList addressed = tree_addressed(l->arena, l->out);
    FOR_EACH (var, declared) {
        var->escapes = vars_contain(&addressed, var);
        if (var->escapes && var->storage != STORAGE_AUTO)
            check_table_address(l, var);
    }
}

/* These are read once, on entry. */
static void check_fixed_pointers(Arena *arena, Job *job)
{
    VarList written = tree_written(arena, job->nest.body);
    FOR_EACH (pointer, job->fixed_pointers)
        if (vars_contain(&written, pointer->var) ||
            vars_contain(&job->nest.addressed, pointer->var))
            refuse(&job->refusal, REASON_CALL, pointer->location, pointer->var->name);
}

/* A variable that is dead by name can still be read through a pointer. */
static VarList live_out(Arena *arena, Stmt *body, const VarList *dead)
{
    VarList free = ir_free_vars(arena, body), live = {0};
    VarList leaked = may_leak_pointer(arena, body, dead) ? tree_addressed(arena, body) : live;
    FOR_EACH (var, free)
        if (!vars_contain(dead, var) || vars_contain(&leaked, var))
            PUSH(arena, live, var);
    return live;
}

static VarList dead_buffers(Arena *arena, const Job *job, const VarList *dead)
{
    Stmt *body = job->nest.body;
    VarList free = ir_free_vars(arena, body), written = tree_written(arena, body), buffers = {0};

    /* The census covers this unit's own code. */
    if (job->source->source->function->is_imported || may_leak_pointer(arena, body, dead))
        return buffers;
    FOR_EACH (var, free)
        if (var->type->kind == TYPE_ARRAY ||
            (var->type->kind == TYPE_POINTER && !vars_contain(&written, var) &&
             !vars_contain(&job->nest.addressed, var)))
            PUSH(arena, buffers, var);
    return census_confined(arena, job->source, &buffers);
}

/* The site calls exit after the nest's own variables are gone, and a handler might look at one. */
static void check_exits(Arena *arena, Job *job, const VarList *dead)
{
    VarList declared = ir_declared_vars(arena, job->nest.body);
    FOR_EACH (departure, job->nest.departures)
        FOR_EACH (var, declared)
            if (var->escapes && !g_str_has_prefix(departure.statement, "return") &&
                may_leak_pointer(arena, job->nest.body, dead))
                refuse(&job->refusal, REASON_EARLY_EXIT, var->location, "an exit");
}

static void finish_nest(Lower *l)
{
    Arena *arena = l->arena;
    Nest *nest = &l->job->nest;
    LoopLiveness liveness = liveness_after(l->job->unit->arena, l->job->source);
    VarList live = live_out(arena, nest->body, &liveness.dead);

    jumps_structure(arena, nest->body);
    lower_split_records(l, &liveness.confined, &live);
    lower_finish(l);
    nest->live_out = live_out(arena, nest->body, &liveness.dead);
    VarList addressed = tree_addressed(arena, nest->body);
    FOR_EACH (var, addressed)
        if (type_is_scalar(var->type))
            PUSH(arena, nest->addressed, var);
    nest->dead_buffers = dead_buffers(arena, l->job, &liveness.dead);
    nest->assumes_alone = l->job->unit->is_alone;
    lower_finish_helpers(arena, l->job);
    check_fixed_pointers(arena, l->job);
    check_local_addresses(arena, l->job);
    check_exits(arena, l->job, &liveness.dead);
}

static bool is_plain_integer(const Var *var)
{
    return var->storage == STORAGE_AUTO && !var->escapes && var->type->kind == TYPE_INT;
}

/* `i = last - 1; for (k = first; k < last; k++) x[++i] = ...` has subscripts that are related only
 * if the nest knows where i starts. Making that assignment a second time changes nothing. */
static void repeat_start(Lower *l, const Stmt *loop)
{
    const Stmt *before = loop->preceding;
    Expr *value = before ? before->expr : NULL;
    Var *var = value && before->kind == STMT_DECL ? before->var : NULL;

    if (value && before->kind == STMT_EXPR && value->kind == EXPR_ASSIGN && value->op == OP_NONE &&
        value->arg[0]->kind == EXPR_VAR) {
        var = value->arg[0]->var;
        value = value->arg[1];
    }
    if (!var || !is_plain_integer(var))
        return;
    VarList written = tree_written(l->arena, loop);
    ExprList nodes = ir_subexprs(l->arena, value);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_VAR
                ? node->var == var || !is_plain_integer(node->var) ||
                      !ir_stmt_mentions(loop, node->var)
                : node->kind != EXPR_INT && node->kind != EXPR_BINARY && node->kind != EXPR_CAST)
            return;
    if (vars_contain(&written, var))
        lower_emit(l, ir_set(l->arena, var, lower_full(l, value, true)));
}

static Nest *lower_nest(Arena *arena, Job job, Refusal *refusal)
{
    const Stmt *loop = job.source;
    job.size_limit = LOWER_MAX_SIZE;
    job.nest = (Nest){.body = ir_block(arena), .in_order = job.end != NULL};
    Frame frame = lower_frame(arena, NULL, NULL, loop);
    Lower l = {.arena = arena, .job = &job, .frame = &frame, .out = job.nest.body};

    if (loop->source->function->returns_twice)
        refuse(&job.refusal, REASON_UNSUPPORTED, loop->location,
               "a function with setjmp or a computed goto");
    repeat_start(&l, loop);
    lower_stmt(&l, loop);
    host_finish(&l);
    g_hash_table_unref(frame.bindings);
    if (!lower_failed(&l))
        finish_nest(&l);
    if (!lower_failed(&l))
        return arena_copy(arena, &job.nest, sizeof job.nest);
    refuse(refusal, job.refusal.reason, job.refusal.location, job.refusal.culprit);
    return NULL;
}

Nest *normal_form(Arena *arena, const Unit *unit, const Stmt *loop, Refusal *refusal)
{
    return lower_nest(arena, (Job){.unit = unit, .source = loop}, refusal);
}

Nest *normal_form_in_order(Arena *arena, const Unit *unit, const Stmt *loop)
{
    return normal_form_driver(arena, unit, loop, NULL);
}

Nest *normal_form_driver(Arena *arena, const Unit *unit, const Stmt *loop, const Driving *driving)
{
    Job job = {
        .unit = unit, .source = loop, .end = jumps_label(arena, "departed"), .driving = driving};
    return lower_nest(arena, job, &(Refusal){0});
}
