/* Classifies scalars by definite assignment, and by the shape of the statements that use them. */
#include "Dependence/scalars.h"

#include "Dependence/induction.h"
#include "IR/query.h"

#include <string.h>

/* What is assigned on every path to a point. */
typedef struct Path {
    bool reachable;
    VarList assigned;
} Path;

typedef struct Jump {
    const Stmt *stmt;
    Path path;
} Jump;

typedef struct Flow {
    Arena *arena;
    Path path;
    VEC(Jump) jumps; /* that have not landed yet */
    VarList exposed;
    const Stmt *source; /* a loop after which everything counts as unassigned again */
    bool passed_source;
} Flow;

/* The copy shares its elements, and moves away from them when it grows. */
static Path fork_path(Path path)
{
    path.assigned.capacity = path.assigned.count;
    return path;
}

static void join(Flow *flow, Path other)
{
    Path both = {.reachable = true};
    if (!other.reachable)
        return;
    FOR_EACH (var, other.assigned)
        if (!flow->path.reachable || vars_contain(&flow->path.assigned, var))
            PUSH(flow->arena, both.assigned, var);
    flow->path = both;
}

static void land(Flow *flow, size_t since, StmtKind kind, const Var *label)
{
    for (size_t i = flow->jumps.count; i-- > since;)
        if (flow->jumps.at[i].stmt->kind == kind && flow->jumps.at[i].stmt->var == label) {
            join(flow, flow->jumps.at[i].path);
            flow->jumps.at[i].path.reachable = false;
        }
}

static bool note_read(Expr *expr, void *data)
{
    Flow *flow = data;
    if (ir_is_scalar_var(expr) && !vars_contain(&flow->path.assigned, expr->var))
        vars_add(flow->arena, &flow->exposed, expr->var);
    return true;
}

static void flow_stmt(Flow *flow, Stmt *stmt);

static void flow_iteration(Flow *flow, Stmt *loop)
{
    size_t since = flow->jumps.count;
    if (!loop->tests_last)
        ir_walk_expr(loop->expr, note_read, flow);
    flow_stmt(flow, loop->body);
    land(flow, since, STMT_CONTINUE, NULL);
    flow_stmt(flow, loop->other);
    ir_walk_expr(loop->expr, note_read, flow);
}

static void flow_loop(Flow *flow, Stmt *loop)
{
    size_t since = flow->jumps.count;
    Path before = fork_path(flow->path);
    bool had_passed = flow->passed_source;

    flow_iteration(flow, loop);
    if (flow->passed_source && !had_passed)
        flow_iteration(flow, loop);
    if (!loop->tests_last)
        join(flow, before);
    land(flow, since, STMT_BREAK, NULL);
    if (loop == flow->source) {
        flow->path.assigned = (VarList){0};
        flow->passed_source = true;
    }
}

static void flow_if(Flow *flow, Stmt *stmt)
{
    Path before = fork_path(flow->path);
    flow_stmt(flow, stmt->body);
    Path taken = flow->path;
    flow->path = before;
    flow_stmt(flow, stmt->other);
    join(flow, taken);
}

static void flow_stmt(Flow *flow, Stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_LOOP) {
        flow_loop(flow, stmt);
        return;
    }
    Var *assigned = stmt->kind == STMT_DECL ? stmt->var : ir_scalar_target(stmt);
    if (stmt->kind != STMT_DECL || type_is_scalar(stmt->var->type))
        ir_walk_expr(stmt->expr, note_read, flow);
    if (assigned)
        vars_add(flow->arena, &flow->path.assigned, assigned);
    else
        ir_walk_expr(stmt->target, note_read, flow);
    FOR_EACH (child, stmt->list)
        flow_stmt(flow, child);
    if (stmt->kind == STMT_IF) {
        flow_if(flow, stmt);
    } else if (stmt->kind == STMT_LABEL) {
        land(flow, 0, STMT_GOTO, stmt->var);
    } else if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_GOTO) {
        PUSH(flow->arena, flow->jumps, (Jump){stmt, fork_path(flow->path)});
        flow->path.reachable = false;
    }
}

VarList scalars_exposed(Arena *arena, Stmt *stmt)
{
    Flow flow = {.arena = arena, .path.reachable = true};
    flow_stmt(&flow, stmt);
    return flow.exposed;
}

VarList scalars_read_after(Arena *arena, Stmt *stmt, const Stmt *loop)
{
    Flow flow = {.arena = arena, .path = {true, ir_assigned_vars(arena, stmt)}, .source = loop};
    flow_stmt(&flow, stmt);
    return flow.exposed;
}

static Op associative_op(const Expr *expr)
{
    if (expr->kind == EXPR_CALL && expr->function->builtin != BUILTIN_NONE) {
        const char *name = expr->function->name;
        bool is_min = strcmp(name, "__builtin_fmin") == 0 || strcmp(name, "__builtin_fminf") == 0;
        bool is_max = strcmp(name, "__builtin_fmax") == 0 || strcmp(name, "__builtin_fmaxf") == 0;
        return is_min ? OP_MIN : is_max ? OP_MAX : OP_NONE;
    }
    if (expr->kind != EXPR_BINARY || expr->arg[0]->type->kind == TYPE_POINTER)
        return OP_NONE;
    Op op = expr->op == OP_SUB ? OP_ADD : expr->op;
    return op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR ? op
                                                                                       : OP_NONE;
}

/* Conversions that leave the target's value as it would be without them. */
static const Expr *without_harmless_casts(const Expr *expr, const Type *target)
{
    while (expr->kind == EXPR_CAST && target->kind == TYPE_INT && expr->type->kind == TYPE_INT &&
           expr->arg[0]->type->kind == TYPE_INT && expr->type->size >= target->size)
        expr = expr->arg[0];
    while (expr->kind == EXPR_CAST && target->kind == TYPE_FLOAT &&
           expr->arg[0]->type->kind == TYPE_FLOAT && expr->type->kind == TYPE_FLOAT &&
           expr->type->size >= target->size)
        expr = expr->arg[0];
    return expr;
}

static bool chain_holds(const Expr *expr, Op op, const Expr *target)
{
    expr = without_harmless_casts(expr, target->type);
    if (ir_equal(expr, target))
        return true;
    return associative_op(expr) == op && expr->type->size >= target->type->size &&
           (chain_holds(expr->arg[0], op, target) ||
            (expr->op != OP_SUB && chain_holds(expr->arg[1], op, target)));
}

Op scalars_update_op(const Stmt *assign)
{
    if (assign->kind != STMT_ASSIGN)
        return OP_NONE;
    const Expr *target = assign->target;
    Op op = associative_op(without_harmless_casts(assign->expr, target->type));
    bool is_bit_field = target->kind == EXPR_MEMBER && target->field->bits >= 0;
    /* On a _Bool, only & and | with a truth value would be associative. */
    if (op == OP_NONE || is_bit_field || target->type->kind == TYPE_BOOL)
        return OP_NONE;
    return chain_holds(assign->expr, op, target) ? op : OP_NONE;
}

/* Strips the conversions that keep the value, and so the order. */
static Expr *compared_value(Expr *expr)
{
    while (expr->kind == EXPR_CAST && expr->type->kind == TYPE_FLOAT &&
           expr->arg[0]->type->kind == TYPE_FLOAT && expr->type->size >= expr->arg[0]->type->size)
        expr = expr->arg[0];
    return ir_without_widening(expr);
}

static bool is_var(Expr *expr, const Var *var)
{
    expr = compared_value(expr);
    return expr->kind == EXPR_VAR && expr->var == var;
}

/* Reads `test` as `candidate op extremum`. */
static bool read_comparison(Expr *test, const Var *extremum, Challenge *challenge)
{
    if (test->op < OP_LT || test->op > OP_GE || test->arg[0]->type->kind == TYPE_POINTER)
        return false;
    bool is_first = is_var(test->arg[0], extremum);
    challenge->op = is_first ? ir_swapped(test->op) : test->op;
    challenge->candidate = compared_value(test->arg[is_first]);
    return is_var(test->arg[!is_first], extremum) && !ir_mentions(challenge->candidate, extremum);
}

/* The candidate must survive being stored in the extremum. */
static bool is_candidate(Expr *expr, const Var *extremum, const Challenge *challenge)
{
    const Type *from = challenge->candidate->type, *to = extremum->type;
    return ir_equal(compared_value(expr), challenge->candidate) &&
           (ir_widens(from, to) ||
            (from->kind == TYPE_FLOAT && to->kind == TYPE_FLOAT && from->size <= to->size));
}

static bool read_select(Expr *select, const Var *extremum, Challenge *challenge)
{
    if (select->kind == EXPR_CAST && select->type->kind == select->arg[0]->type->kind)
        select = select->arg[0];
    if (select->kind != EXPR_SELECT || !read_comparison(select->arg[0], extremum, challenge))
        return false;
    challenge->on_false = is_var(select->arg[1], extremum);
    if (challenge->on_false) {
        challenge->op = ir_negated(challenge->op);
        challenge->takes_nan = extremum->type->kind == TYPE_FLOAT;
    }
    return is_var(select->arg[2 - challenge->on_false], extremum) &&
           is_candidate(select->arg[1 + challenge->on_false], extremum, challenge);
}

bool scalars_challenge(Stmt *stmt, const Var *extremum, Challenge *challenge)
{
    *challenge = (Challenge){0};
    if (ir_scalar_target(stmt) == extremum)
        return read_select(stmt->expr, extremum, challenge);
    if (stmt->kind != STMT_IF || stmt->other)
        return false;
    Expr *test = stmt->expr;
    if (test->op == OP_LOGICAL_AND && !ir_mentions(test->arg[0], extremum))
        test = test->arg[1];
    if (!read_comparison(test, extremum, challenge))
        return false;
    int takes = 0;
    FOR_EACH (child, stmt->body->list) {
        Var *target = ir_scalar_target(child);
        if (!target || ir_mentions(child->expr, extremum) ||
            ir_mentions(test->arg[0], target) + ir_mentions(test->arg[1], target) !=
                (target == extremum))
            return false;
        if (target == extremum && !is_candidate(child->expr, extremum, challenge))
            return false;
        takes += target == extremum;
    }
    return takes == 1;
}

typedef struct Body {
    Arena *arena;
    StmtList stmts;
    Stmt *loop;
} Body;

static bool find_reduction(const Body *body, Scalar *scalar)
{
    size_t updates = 0;
    FOR_EACH (stmt, body->stmts)
        if (ir_scalar_target(stmt) == scalar->var) {
            Op op = scalars_update_op(stmt);
            if (op == OP_NONE || (updates > 0 && op != scalar->op))
                return false;
            scalar->op = op;
            updates++;
        }
    return ir_count_uses(body->loop, scalar->var) == 2 * updates;
}

/* An extremum's followers are assigned by its updates, and neither read nor assigned elsewhere:
 * whether an update happens depends on earlier iterations. */
static bool find_extremum(const Body *body, Scalar *scalar, ScalarList *scalars)
{
    Stmt *updates = ir_block(body->arena);
    Challenge challenge;

    FOR_EACH (stmt, body->stmts)
        if (scalars_challenge(stmt, scalar->var, &challenge)) {
            if (updates->list.count > 0 &&
                (challenge.op != scalar->op || challenge.takes_nan != scalar->takes_nan))
                return false;
            scalar->op = challenge.op;
            scalar->takes_nan = challenge.takes_nan;
            ir_append(body->arena, updates, stmt);
        }
    VarList assigned = ir_assigned_vars(body->arena, updates);
    StmtList stmts = ir_stmts_in(body->arena, updates);
    if (ir_count_uses(body->loop, scalar->var) != ir_count_uses(updates, scalar->var))
        return false;
    FOR_EACH (var, assigned) {
        size_t assignments = 0;
        FOR_EACH (stmt, stmts)
            assignments += ir_scalar_target(stmt) == var;
        if (var != scalar->var &&
            (assignments != updates->list.count || assignments != ir_count_uses(body->loop, var)))
            return false;
    }
    FOR_EACH (follower, *scalars)
        if (follower.var != scalar->var && vars_contain(&assigned, follower.var))
            follower_at->leader = scalar->var;
    return true;
}

const Scalar *scalars_find(const ScalarList *scalars, const Var *var)
{
    FOR_EACH (scalar, *scalars)
        if (scalar.var == var)
            return scalar_at;
    return NULL;
}

ScalarList scalars_classify(Arena *arena, Stmt *loop)
{
    Flow flow = {.arena = arena, .path.reachable = true};
    Body body = {arena, ir_stmts_in(arena, loop), loop};
    VarList assigned = ir_assigned_vars(arena, loop), declared = ir_declared_vars(arena, loop);
    ScalarList scalars = induction_variables(arena, loop);

    flow_iteration(&flow, loop);
    FOR_EACH (var, assigned)
        if (type_is_scalar(var->type) && !vars_contain(&declared, var) &&
            !scalars_find(&scalars, var))
            PUSH(
                arena, scalars,
                (Scalar){.var = var,
                         .role = vars_contain(&flow.exposed, var) ? SCALAR_CARRIED : SCALAR_PRIVATE,
                         .always_assigned = vars_contain(&flow.path.assigned, var)});
    FOR_EACH (scalar, scalars) {
        if (scalar.role == SCALAR_CARRIED && find_reduction(&body, scalar_at))
            scalar_at->role = SCALAR_REDUCTION;
        else if (scalar.role == SCALAR_CARRIED && find_extremum(&body, scalar_at, &scalars))
            scalar_at->role = SCALAR_EXTREMUM;
    }
    return scalars;
}
