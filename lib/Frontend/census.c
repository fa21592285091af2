/* Every mention of a variable observes it, except those that store to it, clear it, free it, test
 * it for null, or make it point to fresh memory. Any other assignment to a pointer counts too, as
 * the memory may have another name. */
#include "Frontend/census.h"

#include "IR/query.h"

enum { MAX_WRAPPER_DEPTH = 3 };

typedef struct Census {
    GHashTable *counts; /* the address of a Var's `observers` or a Function's `callers` -> number */
    int depth;          /* of allocation wrappers */
} Census;

static size_t count_of(const Census *census, const size_t *counter)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(census->counts, counter));
}

static void count(Census *census, size_t *counter)
{
    g_hash_table_insert(census->counts, counter, GSIZE_TO_POINTER(count_of(census, counter) + 1));
}

static Expr *uncast(Expr *pointer)
{
    while (pointer->kind == EXPR_CAST && pointer->arg[0]->type->kind == TYPE_POINTER)
        pointer = pointer->arg[0];
    return pointer;
}

static bool count_stmt(Stmt *stmt, void *data);
static bool is_fresh(Expr *pointer, int depth);

typedef struct Wrapper {
    Census census;
    const Function *function;
    bool allocates;
} Wrapper;

static bool check_return(Stmt *stmt, void *data)
{
    Wrapper *wrapper = data;
    Expr *value = stmt->kind == STMT_RETURN && stmt->expr ? uncast(stmt->expr) : NULL;
    if (value && value->kind == EXPR_VAR)
        wrapper->allocates &= value->var->storage == STORAGE_AUTO && !value->var->escapes &&
                              !vars_contain(&wrapper->function->params, value->var) &&
                              count_of(&wrapper->census, &value->var->observers) == 1;
    else if (value)
        wrapper->allocates &= is_fresh(value, wrapper->census.depth);
    return true;
}

/* Whether `pointer` is null, or the only pointer to its memory. */
static bool is_fresh(Expr *pointer, int depth)
{
    pointer = uncast(pointer);
    if (ir_is_int(pointer, 0) || ir_calls(pointer, BUILTIN_MALLOC) ||
        ir_calls(pointer, BUILTIN_CALLOC) || ir_calls(pointer, BUILTIN_STACK))
        return true;
    if (pointer->kind != EXPR_CALL || !pointer->function || depth == MAX_WRAPPER_DEPTH)
        return false;
    if (!pointer->function->body)
        return g_str_equal(pointer->function->name, "aligned_alloc");
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Wrapper wrapper = {{counts, depth + 1}, pointer->function, true};
    ir_walk(pointer->function->body, count_stmt, &wrapper.census);
    ir_walk(pointer->function->body, check_return, &wrapper);
    return wrapper.allocates;
}

typedef enum Use {
    USE_VALUE,
    USE_BLINDLY, /* a value that is ignored or only tested; a place that is only stored to */
} Use;

static void count_expr(Census *census, Expr *expr, Use use);

static void count_assignment(Census *census, Expr *assign, Use use)
{
    Expr *target = assign->arg[0];
    bool is_pointer = target->kind == EXPR_VAR && target->type->kind == TYPE_POINTER;
    bool is_blind =
        assign->op == OP_NONE &&
        (!is_pointer || (use == USE_BLINDLY && is_fresh(assign->arg[1], census->depth)));
    while (is_blind && (target->kind == EXPR_INDEX || target->kind == EXPR_MEMBER)) {
        if (target->kind == EXPR_INDEX)
            count_expr(census, target->arg[1], USE_VALUE);
        target = target->arg[0];
        if (target->type->kind == TYPE_POINTER)
            break;
    }
    count_expr(census, target, is_blind ? USE_BLINDLY : USE_VALUE);
    count_expr(census, assign->arg[1], USE_VALUE);
}

static Use operand_use(const Expr *expr, size_t index, Use use)
{
    if (expr->op == OP_NOT || expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR ||
        expr->op == OP_EQ || expr->op == OP_NE)
        return USE_BLINDLY;
    if (expr->kind == EXPR_CAST)
        return use;
    if (index == 0 && (ir_calls(expr, BUILTIN_FREE) || expr->kind == EXPR_SELECT))
        return USE_BLINDLY;
    return index == 0 && ir_calls(expr, BUILTIN_MEMSET) ? use : USE_VALUE;
}

static void count_expr(Census *census, Expr *expr, Use use)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_ASSIGN) {
        count_assignment(census, expr, use);
        return;
    }
    if (expr->kind == EXPR_VAR && use == USE_VALUE)
        count(census, &expr->var->observers);
    if (expr->kind == EXPR_CALL && expr->function)
        count(census, &expr->function->callers);
    if (expr->kind == EXPR_BLOCK && expr->block->list.count > 0)
        count_expr(census, expr->block->list.at[expr->block->list.count - 1]->expr, use);
    bool is_decay = expr->kind == EXPR_ADDRESS && expr->arg[0]->kind == EXPR_INDEX &&
                    expr->arg[0]->arg[0]->kind == EXPR_VAR && ir_is_int(expr->arg[0]->arg[1], 0);
    if (is_decay && use == USE_BLINDLY)
        return;
    for (size_t i = 0; i < expr->arity; i++)
        count_expr(census, expr->arg[i], operand_use(expr, i, use));
}

static bool count_stmt(Stmt *stmt, void *data)
{
    Census *census = data;
    bool is_blind = stmt->kind == STMT_EXPR || stmt->kind == STMT_IF || stmt->kind == STMT_LOOP;
    if (stmt->kind == STMT_DECL && stmt->expr && stmt->var->type->kind == TYPE_POINTER &&
        !is_fresh(stmt->expr, census->depth))
        count(census, &stmt->var->observers);
    count_expr(census, stmt->expr, is_blind ? USE_BLINDLY : USE_VALUE);
    return true;
}

void census_take(const Unit *unit)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Census census = {.counts = counts};
    GHashTableIter entries;
    void *counter, *number;

    FOR_EACH (function, unit->functions) {
        FOR_EACH (param, function->params)
            param->observers++;
        function->callers += function->address_taken;
        ir_walk(function->body, count_stmt, &census);
    }
    g_hash_table_iter_init(&entries, counts);
    while (g_hash_table_iter_next(&entries, &counter, &number))
        *(size_t *)counter += GPOINTER_TO_SIZE(number);
}

/* Adds to `census` the functions whose every call it has counted, starting from those in `stmt`. */
static void include(Arena *arena, Census *census, Stmt *stmt, GHashTable *included)
{
    ir_walk(stmt, count_stmt, census);
    ExprList exprs = ir_exprs_in(arena, stmt);
    FOR_EACH (expr, exprs) {
        Function *callee = expr->kind == EXPR_CALL ? expr->function : NULL;
        if (callee && count_of(census, &callee->callers) == callee->callers &&
            g_hash_table_add(included, callee))
            include(arena, census, callee->body, included);
    }
}

VarList census_confined(Arena *arena, const Stmt *loop, const VarList *candidates)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
    Census census = {.counts = counts};
    VarList confined = {0};

    include(arena, &census, (Stmt *)loop, included);
    FOR_EACH (var, *candidates)
        if (var->observers > 0 && count_of(&census, &var->observers) == var->observers)
            PUSH(arena, confined, var);
    return confined;
}
