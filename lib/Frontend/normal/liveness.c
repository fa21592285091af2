/* Backward liveness over a function's source form. A set is a bit for each automatic variable.
 * The sets at labels and at the tops of loop bodies only grow, and the function is walked until
 * none does. */
#include "Frontend/normal/liveness.h"

#include "IR/query.h"

#include <string.h>

struct Liveness {
    VEC(LoopLiveness) loops;
};

typedef uint64_t *Set;

typedef struct Analysis {
    Arena *arena;
    GHashTable *bits;  /* Var -> one more than its bit */
    GHashTable *joins; /* a label, a loop or a loop's SourceLoop -> what is live at it, at the top
                          of its body, or after it */
    size_t words;
    bool grew;
    bool has_opaque; /* code that may take any address */
    StmtList loops;
} Analysis;

/* What is live where each kind of jump goes. */
typedef struct Targets {
    Set on_break, on_continue, cases;
} Targets;

typedef struct Flow {
    Analysis *analysis;
    Set live;
} Flow;

static bool number_variable(Expr *expr, void *data)
{
    Analysis *a = data;
    a->has_opaque |= expr->kind == EXPR_OPAQUE;
    if (expr->kind == EXPR_VAR && expr->var->storage == STORAGE_AUTO &&
        !g_hash_table_contains(a->bits, expr->var))
        g_hash_table_insert(a->bits, expr->var, GUINT_TO_POINTER(g_hash_table_size(a->bits) + 1));
    return true;
}

static bool note_statement(Stmt *stmt, void *data)
{
    Analysis *a = data;
    a->has_opaque |= stmt->kind == STMT_OPAQUE;
    if (stmt->kind == STMT_LOOP)
        PUSH(a->arena, a->loops, stmt);
    return true;
}

/* Variables that are not tracked share bit 0. */
static unsigned bit_of(const Analysis *a, const Var *var)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(a->bits, var));
}

static void set_live(const Analysis *a, Set set, const Var *var, bool is_live)
{
    unsigned bit = bit_of(a, var);
    uint64_t mask = UINT64_C(1) << bit % 64;
    set[bit / 64] = is_live ? set[bit / 64] | mask : set[bit / 64] & ~mask;
}

static bool unite(const Analysis *a, Set into, const uint64_t *from)
{
    uint64_t added = 0;
    for (size_t i = 0; i < a->words; i++) {
        added |= from[i] & ~into[i];
        into[i] |= from[i];
    }
    return added != 0;
}

static Set duplicate(const Analysis *a, const uint64_t *set)
{
    return g_memdup2(set, a->words * sizeof *set);
}

/* NULL stands for everything. */
static void replace(const Analysis *a, Set into, const uint64_t *from)
{
    for (size_t i = 0; i < a->words; i++)
        into[i] = from ? from[i] : UINT64_MAX;
}

static Set join(Analysis *a, const void *key)
{
    if (!g_hash_table_contains(a->joins, key))
        g_hash_table_insert(a->joins, (void *)key, g_new0(uint64_t, a->words));
    return g_hash_table_lookup(a->joins, key);
}

static bool find_jump(Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_GOTO || stmt->kind == STMT_BREAK ||
                     stmt->kind == STMT_CONTINUE || stmt->kind == STMT_OPAQUE;
    return true;
}

static bool note_use(Expr *expr, void *data)
{
    const Flow *flow = data;
    bool jumps = false;
    if (expr->kind == EXPR_VAR)
        set_live(flow->analysis, flow->live, expr->var, true);
    if (expr->kind == EXPR_BLOCK)
        ir_walk(expr->block, find_jump, &jumps);
    if (jumps)
        replace(flow->analysis, flow->live, NULL);
    return true;
}

/* A store to part of a variable neither reads it nor ends its life. */
static void flow_store(Analysis *a, Expr *target, Set live)
{
    while (target->kind == EXPR_MEMBER ||
           (target->kind == EXPR_INDEX && target->arg[0]->type->kind == TYPE_ARRAY)) {
        if (target->kind == EXPR_INDEX)
            ir_walk_expr(target->arg[1], note_use, &(Flow){a, live});
        target = target->arg[0];
    }
    if (target->kind != EXPR_VAR)
        ir_walk_expr(target, note_use, &(Flow){a, live});
}

/* Each flow_ function turns what is live after its node into what is live before. */
static void flow_expr(Analysis *a, Expr *expr, Set live)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE) {
        if (expr->arg[0]->kind == EXPR_VAR)
            set_live(a, live, expr->arg[0]->var, false);
        flow_expr(a, expr->arg[1], live);
        flow_store(a, expr->arg[0], live);
    } else if (expr->kind == EXPR_COMMA || expr->kind == EXPR_CAST) {
        for (size_t i = expr->arity; i-- > 0;)
            flow_expr(a, expr->arg[i], live);
    } else {
        ir_walk_expr(expr, note_use, &(Flow){a, live});
    }
}

static void flow_stmt(Analysis *a, const Stmt *stmt, Set live, Targets targets);

static void flow_test(Analysis *a, const Stmt *loop, Set live)
{
    replace(a, live, join(a, loop));
    if (loop->expr)
        unite(a, live, join(a, loop->source));
    flow_expr(a, loop->expr, live);
}

static void flow_loop(Analysis *a, const Stmt *loop, Set live, Targets targets)
{
    unite(a, join(a, loop->source), live);
    flow_test(a, loop, live);
    flow_stmt(a, loop->other, live, targets);
    g_autofree Set next = duplicate(a, live);
    flow_stmt(a, loop->body, live, (Targets){join(a, loop->source), next, targets.cases});
    a->grew |= unite(a, join(a, loop), live);
    if (!loop->tests_last)
        flow_test(a, loop, live);
    flow_stmt(a, loop->init, live, targets);
}

static void flow_branch(Analysis *a, const Stmt *stmt, Set live, Targets targets)
{
    g_autofree Set after = duplicate(a, live);
    g_autofree Set others = duplicate(a, live);
    if (stmt->kind == STMT_SWITCH)
        targets = (Targets){after, targets.on_continue, others};
    flow_stmt(a, stmt->body, live, targets);
    flow_stmt(a, stmt->other, others, targets);
    unite(a, live, others);
    flow_expr(a, stmt->expr, live);
}

static void flow_stmt(Analysis *a, const Stmt *stmt, Set live, Targets targets)
{
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (size_t i = stmt->list.count; i-- > 0;)
            flow_stmt(a, stmt->list.at[i], live, targets);
        break;
    case STMT_DECL:
        flow_expr(a, stmt->expr, live);
        set_live(a, live, stmt->var, false);
        break;
    case STMT_RETURN:
        memset(live, 0, a->words * sizeof *live);
        flow_expr(a, stmt->expr, live);
        break;
    case STMT_EXPR:
        flow_expr(a, stmt->expr, live);
        break;
    case STMT_IF:
    case STMT_SWITCH:
        flow_branch(a, stmt, live, targets);
        break;
    case STMT_LOOP:
        flow_loop(a, stmt, live, targets);
        break;
    case STMT_CASE:
        if (targets.cases)
            unite(a, targets.cases, live);
        break;
    case STMT_LABEL:
        a->grew |= unite(a, join(a, stmt->var), live);
        break;
    case STMT_GOTO:
        /* A label inside opaque code is never walked. */
        replace(a, live, a->has_opaque ? NULL : join(a, stmt->var));
        break;
    case STMT_BREAK:
        replace(a, live, targets.on_break);
        break;
    case STMT_CONTINUE:
        replace(a, live, targets.on_continue);
        break;
    default:
        replace(a, live, NULL);
    }
}

static bool count_address(Expr *expr, void *data)
{
    Var *root = expr->kind == EXPR_ADDRESS ? ir_root_var(expr->arg[0]) : NULL;
    if (root)
        g_hash_table_insert(
            data, root, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(data, root)) + 1));
    return true;
}

/* Var -> how often `stmt` takes its address. */
static GHashTable *count_addresses(Stmt *stmt)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    ir_walk_exprs(stmt, count_address, counts);
    return counts;
}

/* Whether a label outside `loop` to which it jumps may need the variable. */
static bool is_live_at_label(const Analysis *a, Stmt *loop, unsigned bit)
{
    StmtList stmts = ir_stmts_in(a->arena, loop);
    FOR_EACH (jump, stmts) {
        bool leaves = jump->kind == STMT_GOTO;
        for (size_t i = 0; leaves && i < stmts.count; i++)
            leaves = stmts.at[i]->kind != STMT_LABEL || stmts.at[i]->var != jump->var;
        const uint64_t *live = leaves ? g_hash_table_lookup(a->joins, jump->var) : NULL;
        if (leaves && (!live || a->has_opaque || live[bit / 64] >> bit % 64 & 1))
            return true;
    }
    return false;
}

static LoopLiveness summarize(const Analysis *a, Stmt *loop, GHashTable *all_addresses)
{
    LoopLiveness result = {.loop = loop};
    g_autoptr(GHashTable) addresses = count_addresses(loop);
    /* A loop in a statement expression is not walked, and has no set. */
    const uint64_t *live = g_hash_table_lookup(a->joins, loop->source);
    VarList free = ir_free_vars(a->arena, loop);
    bool jumps = ir_jumps_out(a->arena, loop);

    FOR_EACH (var, free) {
        void *taken = g_hash_table_lookup(addresses, var);
        if (var->storage != STORAGE_AUTO || taken != g_hash_table_lookup(all_addresses, var) ||
            (var->escapes && (a->has_opaque || !taken)))
            continue;
        PUSH(a->arena, result.confined, var);
        unsigned bit = bit_of(a, var);
        if (live && !(live[bit / 64] >> bit % 64 & 1) && !(jumps && is_live_at_label(a, loop, bit)))
            PUSH(a->arena, result.dead, var);
    }
    return result;
}

static const Liveness *analyse(Arena *arena, Stmt *body)
{
    g_autoptr(GHashTable) bits = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) joins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) addresses = count_addresses(body);
    Analysis a = {.arena = arena, .bits = bits, .joins = joins, .grew = true};

    ir_walk_exprs(body, number_variable, &a);
    ir_walk(body, note_statement, &a);
    a.words = g_hash_table_size(bits) / 64 + 1;
    while (a.grew) {
        g_autofree Set live = g_new0(uint64_t, a.words);
        a.grew = false;
        flow_stmt(&a, body, live, (Targets){0});
    }
    Liveness *liveness = NEW(arena, Liveness, 0);
    FOR_EACH (loop, a.loops)
        PUSH(arena, liveness->loops, summarize(&a, loop, addresses));
    return liveness;
}

LoopLiveness liveness_after(Arena *arena, const Stmt *loop)
{
    Function *function = loop->source->function;
    if (!function->liveness)
        function->liveness = analyse(arena, function->body);
    FOR_EACH (known, function->liveness->loops)
        if (known.loop == loop)
            return known;
    return (LoopLiveness){.loop = loop};
}
