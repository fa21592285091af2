/* Splits variables into webs. A web is an assignment, or a meeting of control flow with the webs
 * that reach it as its sources. Reading one unites it with its sources, so in
 *
 *     t = i; a[t] = 0; t = b[i]; c[t] = 0;
 *
 * the first t can stay a scalar although the second becomes a vector. */
#include "Transform/vectorize/scalar.h"

typedef struct Web Web;
struct Web {
    Web *parent;
    VEC(Web *) sources;
    bool read;
    Var *var;
};

typedef Web **State; /* the web of each variable at a point; NULL where no path leads */

typedef struct Jump {
    const Stmt *stmt;
    State state;
} Jump;

typedef struct Mention {
    Expr *expr;
    Stmt *assignment; /* NULL for a read */
    Web *web;
} Mention;

typedef struct Webs {
    Arena *arena;
    VarList vars;
    GHashTable *numbers; /* Var -> 1 + its index in `vars` */
    State state;
    VEC(Jump) jumps;
    VEC(Mention) mentions;
} Webs;

static Web *root(Web *web)
{
    while (web->parent)
        web = web->parent;
    return web;
}

static void read_web(Web *web);

static void unite(Web *web, Web *source)
{
    read_web(source);
    if (root(web) != root(source))
        root(web)->parent = root(source);
}

static void read_web(Web *web)
{
    if (web->read)
        return;
    web->read = true;
    FOR_EACH (source, web->sources)
        unite(web, source);
}

static void add_source(Webs *webs, Web *web, Web *source)
{
    PUSH(webs->arena, web->sources, source);
    if (web->read)
        unite(web, source);
}

static Web *new_web(Webs *webs)
{
    return arena_alloc(webs->arena, sizeof(Web));
}

static State copy_state(Webs *webs, State state)
{
    return state ? (State)arena_copy(webs->arena, (void *)state, webs->vars.count * sizeof(Web *))
                 : NULL;
}

static void join(Webs *webs, State other)
{
    if (!webs->state)
        webs->state = other;
    for (size_t i = 0; other && i < webs->vars.count; i++)
        if (webs->state[i] != other[i]) {
            Web *meeting = new_web(webs);
            add_source(webs, meeting, webs->state[i]);
            add_source(webs, meeting, other[i]);
            webs->state[i] = meeting;
        }
}

static void land(Webs *webs, size_t since, StmtKind kind, const Var *label)
{
    for (size_t i = since; i < webs->jumps.count; i++) {
        Jump *jump = &webs->jumps.at[i];
        if (jump->stmt->kind == kind && jump->stmt->var == label) {
            join(webs, jump->state);
            jump->state = NULL;
        }
    }
}

static Web **slot(Webs *webs, const Var *var)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(webs->numbers, var));
    return number && webs->state ? &webs->state[number - 1] : NULL;
}

static bool visit_read(Expr *expr, void *data)
{
    Webs *webs = data;
    Web **web = expr->kind == EXPR_VAR ? slot(webs, expr->var) : NULL;
    if (web) {
        read_web(*web);
        PUSH(webs->arena, webs->mentions, (Mention){expr, NULL, *web});
    }
    return true;
}

static void visit(Webs *webs, Stmt *stmt);

static void visit_loop(Webs *webs, Stmt *loop)
{
    size_t since = webs->jumps.count;
    VarList assigned = ir_assigned_vars(webs->arena, loop);

    FOR_EACH (var, assigned) {
        Web **web = slot(webs, var);
        if (web) {
            Web *entering = *web;
            *web = new_web(webs);
            add_source(webs, *web, entering);
        }
    }
    State top = copy_state(webs, webs->state);
    ir_walk_expr(loop->tests_last ? NULL : loop->expr, visit_read, webs);
    visit(webs, loop->body);
    land(webs, since, STMT_CONTINUE, NULL);
    visit(webs, loop->other);
    if (loop->tests_last && !webs->state)
        loop->expr = NULL;
    ir_walk_expr(loop->tests_last ? loop->expr : NULL, visit_read, webs);
    for (size_t i = 0; top && webs->state && i < webs->vars.count; i++)
        if (top[i] != webs->state[i])
            add_source(webs, top[i], webs->state[i]);
    if (!loop->tests_last)
        webs->state = top;
    land(webs, since, STMT_BREAK, NULL);
}

static void visit_if(Webs *webs, Stmt *stmt)
{
    ir_walk_expr(stmt->expr, visit_read, webs);
    State before = copy_state(webs, webs->state);
    visit(webs, stmt->body);
    State taken = webs->state;
    webs->state = before;
    visit(webs, stmt->other);
    join(webs, taken);
}

static void visit_simple(Webs *webs, Stmt *stmt)
{
    Web **web = slot(webs, stmt->kind == STMT_DECL ? stmt->var : ir_scalar_target(stmt));

    ir_walk_expr(stmt->expr, visit_read, webs);
    if (!web) {
        ir_walk_expr(stmt->target, visit_read, webs);
        return;
    }
    *web = new_web(webs);
    if (stmt->target)
        PUSH(webs->arena, webs->mentions, (Mention){stmt->target, stmt, *web});
}

static void visit(Webs *webs, Stmt *stmt)
{
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        FOR_EACH (child, stmt->list) {
            if (!webs->state && child->kind != STMT_LABEL && child->kind != STMT_DECL)
                *child = (Stmt){.kind = STMT_BLOCK}; /* unreachable */
            visit(webs, child);
        }
        break;
    case STMT_IF:
        visit_if(webs, stmt);
        break;
    case STMT_LOOP:
        visit_loop(webs, stmt);
        break;
    case STMT_LABEL:
        land(webs, 0, STMT_GOTO, stmt->var);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_GOTO:
        PUSH(webs->arena, webs->jumps, (Jump){stmt, webs->state});
        webs->state = NULL;
        break;
    default:
        visit_simple(webs, stmt);
    }
}

static bool has_effect(Arena *arena, Expr *value)
{
    ExprList nodes = ir_subexprs(arena, value);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE))
            return true;
    return false;
}

/* Each declaration becomes a block, to which the webs of its variable add theirs. */
static void rename_webs(Webs *webs, const StmtList *declarations)
{
    Arena *arena = webs->arena;

    FOR_EACH (decl, *declarations)
        *decl = (Stmt){.kind = STMT_BLOCK};
    FOR_EACH (mention, webs->mentions) {
        Web *web = root(mention.web);
        Var *original = mention.expr->var;
        if (!web->var) {
            size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(webs->numbers, original));
            Stmt *place = declarations->at[number - 1];
            web->var = place->list.count == 0 ? original
                                              : ir_temporary(arena, original->name, original->type);
            ir_append(arena, place, ir_decl(arena, web->var, NULL));
        }
        mention.expr->var = web->var;
        if (!mention.web->read && !has_effect(arena, mention.assignment->expr))
            *mention.assignment = (Stmt){.kind = STMT_BLOCK};
    }
}

void webs_split(Arena *arena, Stmt *block)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Webs webs = {.arena = arena, .numbers = numbers};
    scope_narrow(arena, block);
    StmtList stmts = ir_stmts_in(arena, block), declarations = {0};

    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_DECL && type_is_scalar(stmt->var->type)) {
            PUSH(arena, webs.vars, stmt->var);
            PUSH(arena, declarations, stmt);
            g_hash_table_insert(numbers, stmt->var, GSIZE_TO_POINTER(webs.vars.count));
        }
    webs.state = (State)arena_alloc(arena, (webs.vars.count + 1) * sizeof(Web *));
    for (size_t i = 0; i < webs.vars.count; i++)
        webs.state[i] = new_web(&webs);
    visit(&webs, block);
    rename_webs(&webs, &declarations);
    scope_narrow(arena, block);
}
