/* Recognizes the paths that end the program, such as a failed assertion. What they do on the way
 * does not matter: a nest's results stand only if its guard or its kernel shows that they are not
 * taken. */
#include "Frontend/normal/lower.h"

enum { MAX_CALL_DEPTH = 3 };

static bool call_exits(const Expr *expr, int depth);

static bool find_jump(Stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE ||
                      stmt->kind == STMT_GOTO || stmt->kind == STMT_RETURN ||
                      stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
    return true;
}

static bool has_jump(Stmt *stmt)
{
    bool found = false;
    ir_walk(stmt, find_jump, &found);
    return found;
}

static bool stmt_exits(const Stmt *stmt, int depth);

static Span find_exit(Stmt *const *stmts, size_t count, int depth)
{
    size_t last = 0;
    while (last < count && !stmt_exits(stmts[last], depth))
        last++;
    if (last == count)
        return (Span){count, count};
    size_t first = last;
    while (first > 0 && !has_jump(stmts[first - 1]))
        first--;
    return (Span){first, last + 1};
}

static bool stmt_exits(const Stmt *stmt, int depth)
{
    if (stmt->kind == STMT_EXPR)
        return call_exits(tree_uncast(stmt->expr), depth);
    if (stmt->kind == STMT_LOOP && stmt->tests_last) /* do { ... } while (0) */
        return stmt_exits(stmt->body, depth);
    if (stmt->kind != STMT_BLOCK)
        return false;
    Span exit = find_exit(stmt->list.at, stmt->list.count, depth);
    return exit.begin == 0 && exit.end > 0;
}

static bool call_exits(const Expr *expr, int depth)
{
    static const char *const exits[] = {
        "exit", "_exit", "_Exit",   "quick_exit", "abort",          "__assert_fail",
        "err",  "errx",  "longjmp", "siglongjmp", "__builtin_trap", "__builtin_unreachable",
        NULL,
    };
    if (expr->kind == EXPR_COMMA)
        return call_exits(tree_uncast(expr->arg[0]), depth) ||
               call_exits(tree_uncast(expr->arg[1]), depth);
    if (expr->kind != EXPR_CALL || !expr->function)
        return false;
    if (!expr->function->body)
        return g_strv_contains(exits, expr->function->name);
    return depth < MAX_CALL_DEPTH && stmt_exits(expr->function->body, depth + 1);
}

Span exits_among(Stmt *const *stmts, size_t count)
{
    return find_exit(stmts, count, 0);
}

static bool is_complaint(Arena *arena, Stmt *stmt)
{
    ExprList exprs = ir_subexprs(arena, stmt->kind == STMT_EXPR ? stmt->expr : NULL);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_VAR && g_str_equal(expr->var->name, "stderr"))
            return true;
    return false;
}

/* Only a guess: a wrong one costs time. */
Span exits_failure(const Lower *l, Stmt *const *stmts, size_t count)
{
    const Stmt *last = count > 0 ? stmts[count - 1] : NULL;
    if (!last || last->kind != STMT_RETURN || l->frame->function || l->job->end)
        return (Span){count, count};
    const Expr *status = last->expr ? tree_uncast(last->expr) : NULL;
    bool fails = status && (status->kind == EXPR_INT
                                ? status->integer < 0
                                : status->op == OP_NEG && status->arg[0]->kind == EXPR_INT);
    size_t first = count - 1;
    while (first > 0 && !has_jump(stmts[first - 1]))
        fails |= is_complaint(l->arena, stmts[--first]);
    return (Span){fails ? first : count, count};
}

bool exits_in(const Expr *expr)
{
    return call_exits(expr, 0);
}

bool exits_on_entry(const Stmt *stmt)
{
    return stmt && stmt_exits(stmt, 0);
}

void lower_exit(Lower *l, Location location)
{
    Expr *call = ir_call(l->arena, ir_builtin(l->arena, "__builtin_trap", BUILTIN_TRAP, &type_void),
                         0, NULL);
    call->location = location;
    lower_emit(l, ir_eval(l->arena, call));
}
