/* Lowers loops. A condition with side effects is statements P, then a test, then postfix updates
 * Q. The loop is rotated so that the test still names the counter:
 *
 *     for (; P, test, Q; step) body      becomes      P; for (; test; step, P) { Q; body } Q;
 *
 * Its breaks then jump past the last Q. */
#include "Frontend/normal/lower.h"

/* A condition is worth some repeated arithmetic: as an expression it can give a trip count. */
enum { CONDITION_GROWTH = 128 };

/* Far more than later passes take, but it bounds the work that they do before they refuse. */
enum { MAX_LOOP_DEPTH = 32 };

typedef struct Test {
    Stmt *before;
    Expr *value;
    Stmt *after;
} Test;

/* Code that runs repeatedly, so that what precedes it says nothing of its variables. */
static Lower repeated(const Lower *l)
{
    Lower inside = lower_aside(l);
    inside.previous = NULL;
    inside.loops++;
    inside.on_break = inside.on_continue = NULL;
    return inside;
}

static Test lower_test(const Lower *l, const Expr *condition)
{
    Lower inside = repeated(l);
    Lower test = lower_sequenced(&inside);
    Expr *value = condition ? lower_truth(&test, lower_expr(&test, condition, true))
                            : ir_int(l->arena, &type_int, 1);
    if (test.deferred->list.count == 0)
        value = tree_collapse(l->arena, test.out, value, CONDITION_GROWTH);
    return (Test){test.out, value, test.deferred};
}

static void add_conjuncts(Arena *arena, ExprList *list, Expr *condition)
{
    if (condition && condition->kind == EXPR_BINARY && condition->op == OP_LOGICAL_AND) {
        add_conjuncts(arena, list, condition->arg[0]);
        add_conjuncts(arena, list, condition->arg[1]);
    } else {
        PUSH(arena, *list, condition);
    }
}

/* Adds a later operand of && to the loop's condition, or else to the top of its body. */
static void lower_conjunct(Lower *body, Stmt *loop, const Expr *condition)
{
    Arena *arena = body->arena;
    Test test = lower_test(body, condition);
    lower_splice(body, test.before);
    Expr *value = lower_preserve(body, test.value, test.after);
    lower_splice(body, test.after);
    if (body->out->list.count == 0)
        loop->expr = ir_binary(arena, OP_LOGICAL_AND, loop->expr, value);
    else
        lower_emit(body,
                   ir_if(arena, tree_negate(arena, value), ir_clone(arena, body->on_break), NULL));
}

static void lower_body(Lower *body, const Stmt *source)
{
    Var *next = jumps_label(body->arena, "next");
    body->on_continue = jumps_make(body->arena, STMT_GOTO, next);
    lower_stmt(body, source->body);
    lower_emit(body, jumps_make(body->arena, STMT_LABEL, next));
}

static bool only_assigns(const Stmt *block)
{
    FOR_EACH (stmt, block->list)
        if (stmt->kind != STMT_ASSIGN)
            return false;
    return true;
}

/* No `continue` remains, so a step that is not plain can end the body. */
static void emit_loop(Lower *l, const Stmt *source, Stmt *loop, Lower *body, const Lower *step)
{
    bool is_plain = only_assigns(step->out);
    if (!is_plain)
        lower_splice(body, step->out);
    loop->body = body->out;
    loop->other = is_plain ? step->out : ir_block(l->arena);
    if (ir_is_int(loop->expr, 1)) {
        loop->expr = NULL;
        loop->tests_last = false;
    }
    if (source == l->job->source && !l->frame->function)
        l->job->nest.loop = loop;
    lower_emit(l, loop);
}

static void lower_while(Lower *l, const Stmt *source, Stmt *loop)
{
    Arena *arena = l->arena;
    ExprList conjuncts = {0};
    add_conjuncts(arena, &conjuncts, source->expr);
    Test test = lower_test(l, conjuncts.at[0]);
    tree_hoist_declarations(arena, test.before, l->out);
    lower_splice(l, ir_clone_fresh(arena, test.before));
    loop->expr = test.value;

    Var *end = jumps_label(arena, "end_loop");
    Lower body = repeated(l), step = repeated(l);
    body.on_break = jumps_make(arena, STMT_GOTO, end);
    lower_splice(&body, ir_clone(arena, test.after));
    for (size_t i = 1; i < conjuncts.count; i++)
        lower_conjunct(&body, loop, conjuncts.at[i]);
    lower_body(&body, source);
    lower_stmt(&step, source->other);
    lower_splice(&step, test.before);

    emit_loop(l, source, loop, &body, &step);
    lower_splice(l, test.after);
    lower_emit(l, jumps_make(arena, STMT_LABEL, end));
}

/* Rewrites `test` to give, after the postfix `update`, what it gave before. */
static Expr *after_update(Arena *arena, Expr *test, const Stmt *update)
{
    Expr *old = ir_clone_expr(arena, update->expr), *sum = tree_uncast(old);
    sum->op = sum->op == OP_ADD ? OP_SUB : OP_ADD;
    Stmt holder = {.kind = STMT_EXPR, .expr = test};
    ir_substitute(arena, &holder, update->target->var, old);
    return holder.expr;
}

static void lower_do(Lower *l, const Stmt *source, Stmt *loop)
{
    Var *end = jumps_label(l->arena, "end_loop");
    Test test = lower_test(l, source->expr);
    tree_hoist_declarations(l->arena, test.before, l->out);
    loop->expr = test.value;
    FOR_EACH (update, test.after->list)
        loop->expr = after_update(l->arena, loop->expr, update);

    bool is_loop = !ir_is_int(test.value, 0) || source == l->job->source;
    Lower body = repeated(l), step = repeated(l);
    body.previous = is_loop ? NULL : l;
    body.on_break = jumps_make(l->arena, STMT_GOTO, end);
    lower_body(&body, source);
    lower_splice(&step, test.before);
    lower_splice(&step, test.after);
    if (is_loop) {
        emit_loop(l, source, loop, &body, &step);
    } else { /* do { ... } while (0) */
        lower_splice(l, body.out);
        lower_splice(l, step.out);
    }
    lower_emit(l, jumps_make(l->arena, STMT_LABEL, end));
}

void lower_loop(Lower *l, const Stmt *source)
{
    Stmt *loop = NEW(l->arena, Stmt, .kind = STMT_LOOP, .location = source->location,
                     .source = source->source, .tests_last = source->tests_last);
    if (l->loops == MAX_LOOP_DEPTH)
        refuse(&l->job->refusal, REASON_LIMIT, source->location, "nesting");
    lower_stmt(l, source->init);
    if (source->tests_last)
        lower_do(l, source, loop);
    else
        lower_while(l, source, loop);
}
