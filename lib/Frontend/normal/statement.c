/* Lowers statements other than loops. Blocks are flattened: variables have identities, not
 * names, so a scope matters only to a variable-length array. */
#include "Frontend/normal/lower.h"

/* A label further on may still need the variable. */
static void lower_dead_declaration(Lower *l, Var *var)
{
    Lower front = lower_aside(l);
    lower_local(&front, var, NULL);
    lower_splice(&front, l->out);
    l->out->list = front.out->list;
}

void lower_list(Lower *l, Stmt *const *stmts, size_t count)
{
    Span exit = host_may_exit(l) ? (Span){0} : exits_among(stmts, count);
    if (exit.begin == exit.end)
        exit = exits_failure(l, stmts, count);
    for (size_t i = 0; i < count; i++) {
        bool is_reached = stmts[i]->kind == STMT_LABEL || jumps_fall_through(l->out);
        if (is_reached && i + 1 == exit.end && exit.begin < exit.end)
            lower_exit(l, stmts[i]->location);
        else if (is_reached && (i < exit.begin || i >= exit.end))
            lower_stmt(l, stmts[i]);
        else if (stmts[i]->kind == STMT_DECL)
            lower_dead_declaration(l, stmts[i]->var);
    }
}

static bool declares_variable_array(const Stmt *block)
{
    FOR_EACH (stmt, block->list)
        if (stmt->kind == STMT_DECL && stmt->expr && tree_is_allocation(stmt->expr) &&
            tree_uncast(stmt->expr)->function->builtin == BUILTIN_STACK)
            return true;
    return false;
}

static void lower_block(Lower *l, const Stmt *block)
{
    if (!declares_variable_array(block)) {
        lower_list(l, block->list.at, block->list.count);
        return;
    }
    Lower scope = lower_aside(l);
    lower_list(&scope, block->list.at, block->list.count);
    lower_emit(l, scope.out);
}

static void lower_if(Lower *l, const Stmt *stmt)
{
    Expr *condition =
        lower_condition(l, stmt->expr, exits_on_entry(stmt->body) || exits_on_entry(stmt->other));
    if (condition->kind == EXPR_INT) {
        lower_stmt(l, condition->integer ? stmt->body : stmt->other);
        return;
    }
    Lower yes = lower_aside(l), no = lower_aside(l);
    lower_stmt(&yes, stmt->body);
    lower_stmt(&no, stmt->other);
    Stmt *branch = ir_if(l->arena, condition, yes.out, stmt->other ? no.out : NULL);
    branch->location = stmt->location;
    lower_emit(l, branch);
}

static Expr *either(Arena *arena, Expr *left, Expr *right)
{
    if (ir_is_int(left, 0) || ir_is_int(right, 1))
        return right;
    if (ir_is_int(right, 0) || ir_is_int(left, 1))
        return left;
    return ir_binary(arena, OP_LOGICAL_OR, left, right);
}

/* Whether `value` has a case label among statements [begin, end) of `body`. */
static Expr *has_case(Lower *l, const Expr *value, const StmtList *body, size_t begin, size_t end)
{
    Arena *arena = l->arena;
    Expr *any = ir_int(arena, &type_int, 0);
    for (size_t i = begin; i < end; i++) {
        const Stmt *label = body->at[i];
        if (label->kind != STMT_CASE || !label->expr)
            continue;
        Expr *low = ir_cast(arena, value->type, lower_full(l, label->expr, true));
        Expr *match =
            ir_binary(arena, label->target ? OP_GE : OP_EQ, ir_clone_expr(arena, value), low);
        if (label->target) {
            Expr *high = ir_cast(arena, value->type, lower_full(l, label->target, true));
            match = ir_binary(arena, OP_LOGICAL_AND, match,
                              ir_binary(arena, OP_LE, ir_clone_expr(arena, value), high));
        }
        any = either(arena, any, match);
    }
    return any;
}

static size_t skip_while(const StmtList *body, size_t at, bool is_case)
{
    while (at < body->count && (body->at[at]->kind == STMT_CASE) == is_case)
        at++;
    return at;
}

/* Whether control reaches statement `at`, given that no value with a label before `entry` gets
 * that far, and all the others fall through to it. */
static Expr *reaches(Lower *l, const Expr *value, const StmtList *body, size_t entry, size_t at)
{
    for (size_t i = entry; i < at; i++)
        if (body->at[i]->kind == STMT_CASE && !body->at[i]->expr)
            return tree_negate(l->arena, has_case(l, value, body, at, body->count));
    return has_case(l, value, body, entry, at);
}

/* Each run of statements between case labels becomes one if. Those that end in `break` are
 * chained by else when their gotos are removed. */
static void lower_sections(Lower *l, const Expr *value, const StmtList *body)
{
    for (size_t entry = 0, begin = 0, end; begin < body->count;
         begin = skip_while(body, end, true)) {
        end = skip_while(body, begin, false);
        Expr *condition = reaches(l, value, body, entry, begin);
        Lower section = lower_aside(l);
        if (ir_is_int(condition, 0))
            lower_emit(&section, ir_clone(l->arena, l->on_break));
        if (jumps_fall_through(l->out))
            lower_list(&section, body->at + begin, end - begin);
        tree_hoist_declarations(l->arena, section.out, l->out);
        if (ir_is_int(condition, 0))
            continue;
        if (!jumps_fall_through(section.out))
            entry = end;
        if (condition->kind == EXPR_INT)
            lower_splice(l, section.out);
        else
            lower_emit(l, ir_if(l->arena, condition, section.out, NULL));
    }
}

static bool find_nested_case(Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_CASE;
    return stmt->kind != STMT_SWITCH;
}

static bool is_regular_switch(const Stmt *stmt)
{
    bool has_nested_case = stmt->body->kind != STMT_BLOCK;
    FOR_EACH (child, stmt->body->list)
        if (child->kind != STMT_CASE)
            ir_walk(child, find_nested_case, &has_nested_case);
    return !has_nested_case;
}

static void lower_switch(Lower *l, const Stmt *stmt)
{
    if (!is_regular_switch(stmt)) {
        refuse(&l->job->refusal, REASON_JUMP, stmt->location, "a switch");
        return;
    }
    Expr *value = lower_full(l, stmt->expr, true);
    if (value->kind != EXPR_INT)
        value = lower_spill(l, value);
    Var *end = jumps_label(l->arena, "end_switch");
    Lower inside = *l;
    inside.on_break = jumps_make(l->arena, STMT_GOTO, end);
    lower_sections(&inside, value, &stmt->body->list);
    lower_emit(l, jumps_make(l->arena, STMT_LABEL, end));
}

/* `jump` is NULL if `stmt` leaves the nest. */
static void emit_jump(Lower *l, const Stmt *stmt, const Stmt *jump, const char *keyword)
{
    if (!jump) {
        refuse(&l->job->refusal, REASON_EARLY_EXIT, stmt->location, keyword);
        return;
    }
    Stmt *copy = ir_clone(l->arena, jump);
    copy->location = stmt->location;
    lower_emit(l, copy);
}

static void lower_return(Lower *l, const Stmt *stmt)
{
    const Frame *frame = l->frame;
    if (host_return(l, stmt))
        return;
    if (exits_failure(l, (Stmt *const *)&stmt, 1).begin == 0) {
        lower_exit(l, stmt->location);
        return;
    }
    if (stmt->expr && frame->result) {
        Expr *result = ir_var(l->arena, frame->result);
        result->location = stmt->location;
        lower_initialize(l, result, stmt->expr);
    } else if (stmt->expr && frame->exit) {
        lower_full(l, stmt->expr, false);
    }
    emit_jump(l, stmt, frame->exit ? jumps_make(l->arena, STMT_GOTO, frame->exit) : NULL,
              "'return'");
}

static void lower_goto(Lower *l, const Stmt *stmt)
{
    bool stays = l->frame->function;
    StmtList nest = stays ? (StmtList){0} : ir_stmts_in(l->arena, (Stmt *)l->job->source);
    FOR_EACH (label, nest)
        stays |= label->kind == STMT_LABEL && label->var == stmt->var;
    if (!stays && host_goto(l, stmt))
        return;
    emit_jump(l, stmt, stays ? jumps_make(l->arena, STMT_GOTO, lower_label(l, stmt->var)) : NULL,
              "'goto'");
}

void lower_stmt(Lower *l, const Stmt *stmt)
{
    if (!stmt || lower_failed(l))
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        lower_block(l, stmt);
        break;
    case STMT_DECL:
        lower_local(l, stmt->var, stmt->expr);
        break;
    case STMT_EXPR:
        lower_full(l, stmt->expr, false);
        break;
    case STMT_IF:
        lower_if(l, stmt);
        break;
    case STMT_LOOP:
        (l->job->driving ? driver_lower_loop : lower_loop)(l, stmt);
        break;
    case STMT_SWITCH:
        lower_switch(l, stmt);
        break;
    case STMT_BREAK:
        emit_jump(l, stmt, l->on_break, "'break'");
        break;
    case STMT_CONTINUE:
        emit_jump(l, stmt, l->on_continue, "'continue'");
        break;
    case STMT_RETURN:
        lower_return(l, stmt);
        break;
    case STMT_GOTO:
        lower_goto(l, stmt);
        break;
    case STMT_LABEL:
        lower_emit(l, jumps_make(l->arena, STMT_LABEL, lower_label(l, stmt->var)));
        break;
    case STMT_CASE:
        refuse(&l->job->refusal, REASON_JUMP, stmt->location, "a switch");
        break;
    default:
        refuse(&l->job->refusal, REASON_UNSUPPORTED, stmt->location, stmt->text);
    }
}
