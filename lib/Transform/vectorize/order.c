/* Separates what lanes can do side by side from what they must do in turn: appends to the log,
 * floating sums, running extrema and any other carried scalar. Their operands are computed with the
 * rest, and the statements themselves move to a tail:
 *
 *     if (c) sum += f(x);   =>   taken = 0; if (c) { taken = 1; operand = f(x); }
 *                                in order: if (taken) sum += operand;
 *
 * A statement that takes a memory access along takes everything after it too. */
#include "Transform/vectorize/gang.h"

typedef struct Capture {
    Expr *expr;
    Var *var;
} Capture;

typedef struct Order {
    Gang *gang;
    Arena *arena;
    VarList carried;
    bool orders_errno;
    bool takes_rest;
    Stmt *declarations, *tail;
    VEC(Capture) captures; /* for the statement at hand */
} Order;

static bool is_ordered(const Order *order, const Expr *expr)
{
    if (!expr)
        return false;
    for (size_t i = 0; i < expr->arity; i++)
        if (is_ordered(order, expr->arg[i]))
            return true;
    if (expr->kind == EXPR_VAR)
        return vars_contain(&order->carried, expr->var);
    return ir_calls(expr, BUILTIN_RUNTIME) || (order->orders_errno && ir_calls(expr, BUILTIN_MATH));
}

static bool starts_ordered(const Order *order, const Stmt *stmt)
{
    return stmt->kind != STMT_DECL &&
           (stmt->ordered || is_ordered(order, stmt->target) || is_ordered(order, stmt->expr));
}

static bool holds_ordered(const Order *order, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(order->arena, stmt);
    FOR_EACH (inner, stmts)
        if (starts_ordered(order, inner))
            return true;
    return false;
}

static bool is_divisible(const Order *order, const Stmt *stmt)
{
    return stmt->kind != STMT_LOOP && !starts_ordered(order, stmt);
}

static bool spread(Stmt *stmt, void *data)
{
    Order *order = data;
    if (is_divisible(order, stmt))
        return true;
    if (holds_ordered(order, stmt)) {
        VarList assigned = ir_assigned_vars(order->arena, stmt);
        FOR_EACH (var, assigned)
            vars_add(order->arena, &order->carried, var);
    }
    return false;
}

/* sqrt alone can only ever set EDOM, so its failures may come in any order. */
static bool must_order_errno(const Gang *gang)
{
    ExprList nodes = ir_exprs_in(gang->arena, gang->body);
    FOR_EACH (node, nodes)
        if (ir_calls(node, BUILTIN_MATH) && !x86_has_instruction(node->function))
            return !gang->licence->reorder_errno;
    return false;
}

static Var *declare(Order *order, const char *name, const Type *type, Expr *init)
{
    Var *var = ir_temporary(order->arena, name, type);
    ir_append(order->arena, order->declarations, ir_decl(order->arena, var, init));
    return var;
}

/* Has `head` compute the largest parts of `*place` that need not wait. */
static void capture(Order *order, Stmt *head, Expr **place, bool is_value, bool is_certain)
{
    Expr *expr = *place;
    Arena *arena = order->arena;

    if (!expr || (!ir_loads(expr) && !ir_mentions_any(expr, &order->gang->moving)))
        return;
    FOR_EACH (known, order->captures)
        if (is_value && ir_equal(known.expr, expr)) {
            *place = ir_var(arena, known.var);
            return;
        }
    if (is_value && shape_lane_type(expr->type) && !is_ordered(order, expr) &&
        (is_certain || expr->kind == EXPR_VAR)) {
        Var *operand = declare(order, "operand", expr->type, NULL);
        ir_append(arena, head, ir_set(arena, operand, expr));
        PUSH(arena, order->captures, (Capture){expr, operand});
        *place = ir_var(arena, operand);
        return;
    }
    for (size_t i = 0; i < expr->arity; i++)
        capture(order, head, &expr->arg[i], expr->kind != EXPR_ADDRESS,
                is_certain && (i == 0 || !ir_branches(expr)));
}

static bool stores_or_loops(Arena *arena, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    FOR_EACH (inner, stmts)
        if (inner->kind == STMT_LOOP || inner->kind == STMT_EXPR ||
            (inner->target && !ir_scalar_target(inner) && !ir_is_logged(inner)))
            return true;
    return false;
}

/* Returns whether `stmt` is left with nothing that the rest of the head could change or need. */
static bool capture_operands(Order *order, Stmt *head, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(order->arena, stmt);
    bool is_free = true;

    if (stores_or_loops(order->arena, stmt))
        return false;
    order->captures.count = 0;
    FOR_EACH (inner, stmts)
        if (inner->kind != STMT_DECL && inner->expr) {
            capture(order, head, &inner->expr, true, inner == stmt);
            is_free &= !ir_loads(inner->expr);
        }
    VarList mentioned = ir_free_vars(order->arena, stmt);
    FOR_EACH (var, mentioned)
        is_free &= !vars_contain(&order->gang->moving, var) || vars_contain(&order->carried, var);
    return is_free;
}

static bool is_extremum_call(const Expr *expr, const char *stem)
{
    return ir_calls(expr, BUILTIN_PURE) && g_str_has_prefix(expr->function->name, stem);
}

/* The condition under which `stmt` may have an effect, or NULL if it is not worth testing. */
static Expr *trigger(Arena *arena, const Stmt *stmt)
{
    const Expr *value = stmt->expr;

    if (stmt->kind == STMT_IF)
        return stmt->other ? NULL : ir_clone_expr(arena, value);
    if (!ir_scalar_target(stmt) || value->arity < 2)
        return NULL;
    Expr *first = ir_clone_expr(arena, value->arg[0]);
    if (value->kind == EXPR_SELECT && ir_equal(value->arg[2], stmt->target))
        return first;
    if (value->kind == EXPR_SELECT && ir_equal(value->arg[1], stmt->target))
        return ir_unary(arena, OP_NOT, first);

    bool is_max = value->op == OP_MAX || is_extremum_call(value, "__builtin_fmax");
    bool is_min = value->op == OP_MIN || is_extremum_call(value, "__builtin_fmin");
    bool comes_first = ir_equal(first, stmt->target);
    if ((!is_max && !is_min) || (!comes_first && !ir_equal(value->arg[1], stmt->target)))
        return NULL;
    Expr *loses = ir_binary(arena, is_max == comes_first ? OP_GT : OP_LT, first,
                            ir_clone_expr(arena, value->arg[1]));
    return ir_unary(arena, OP_NOT, loses);
}

static void postpone(Order *order, Stmt *head, Stmt *stmt, Var *taken)
{
    Arena *arena = order->arena;
    order->takes_rest = order->takes_rest || !capture_operands(order, head, stmt);
    ir_append(arena, order->tail, taken ? ir_if(arena, ir_var(arena, taken), stmt, NULL) : stmt);
    stmt->ordered = false;
}

static void distribute(Order *order, Stmt *block, Var *taken);

static void distribute_branch(Order *order, Stmt *branch)
{
    Arena *arena = order->arena;
    if (!branch || (!order->takes_rest && !holds_ordered(order, branch)))
        return;
    Var *taken = declare(order, "taken", &type_bool, ir_long(arena, 0));
    distribute(order, branch, taken);
    ir_append(arena, branch, ir_set(arena, taken, ir_long(arena, 1)));
}

static void distribute(Order *order, Stmt *block, Var *taken)
{
    StmtList stmts = scope_take(block);
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_DECL) {
            ir_append(order->arena, order->declarations, stmt);
        } else if (!order->takes_rest && !holds_ordered(order, stmt)) {
            ir_append(order->arena, block, stmt);
        } else if (!order->takes_rest && stmt->kind == STMT_IF && is_divisible(order, stmt)) {
            distribute_branch(order, stmt->body);
            distribute_branch(order, stmt->other);
            ir_append(order->arena, block, stmt);
        } else {
            postpone(order, block, stmt, taken);
        }
    }
}

/* If no lane triggers a statement of the tail as things stand, none will: nothing changes. */
static Expr *filter_of(const Order *order)
{
    Arena *arena = order->arena;
    Expr *filter = NULL;

    FOR_EACH (stmt, order->tail->list) {
        Expr *test = trigger(arena, stmt);
        Expr *inner = stmt->kind == STMT_IF && stmt->body->list.count == 1
                          ? trigger(arena, stmt->body->list.at[0])
                          : NULL;
        if (!test || structure_may_trap(test))
            return NULL;
        if (inner && !structure_may_trap(inner))
            test = ir_binary(arena, OP_LOGICAL_AND, test, inner);
        filter = filter ? ir_binary(arena, OP_LOGICAL_OR, filter, test) : test;
    }
    return filter;
}

void order_defer(Gang *gang, VarList carried)
{
    Arena *arena = gang->arena;
    Order order = {gang,
                   arena,
                   carried,
                   must_order_errno(gang),
                   .declarations = ir_block(arena),
                   .tail = ir_block(arena)};
    size_t known;

    if (!holds_ordered(&order, gang->body))
        return;
    do {
        known = order.carried.count;
        ir_walk(gang->body, spread, &order);
    } while (order.carried.count > known);
    distribute(&order, gang->body, NULL);

    /* Comparing with an extremum that is out of date could raise exceptions of its own. */
    Expr *filter = gang->licence->speculate_fenv ? filter_of(&order) : NULL;
    Stmt *tail = filter ? ir_if(arena, filter, order.tail, NULL) : order.tail;
    tail->ordered = true;
    tail->frequency = filter && is_ordered(&order, filter) ? 4 * FREQUENCY_RARE : 1;
    ir_append(arena, order.declarations, gang->body);
    ir_append(arena, order.declarations, tail);
    gang->body = order.declarations;
    scope_narrow(arena, gang->body);
}
