/* An estimate in issue slots, of which a core has two or three each cycle. It only ever chooses
 * between versions that compute the same. */
#include "Transform/vectorize/scalar.h"

#include <string.h>

enum {
    USUAL_TRIPS = 128,
    MISPREDICTION = 3, /* on average, for a scalar branch on data */
    DIVISION = 10,
    SQUARE_ROOT = 16,
    CALL = 40,
    LATENCY = 7, /* of a floating operation */
};

static bool is_floating(const Type *type)
{
    return (type->kind == TYPE_VECTOR ? type->base : type)->kind == TYPE_FLOAT;
}

static double call_cost(const Expr *call)
{
    const char *name = call->function->name;
    if (call->arity > 0 && call->arg[0]->kind == EXPR_STRING)
        name = call->arg[0]->text;
    if (strstr(name, "sqrt"))
        return SQUARE_ROOT;
    return ir_calls(call, BUILTIN_PURE) || g_str_has_prefix(call->function->name, "PARCC_") ? 1
                                                                                            : CALL;
}

static double own_cost(const Expr *expr)
{
    bool is_vector = expr->type->kind == TYPE_VECTOR;
    /* Scalar integers have units of their own, and much of their work folds into addresses. */
    double unit = is_vector || is_floating(expr->type) ? 1 : 0.25;

    switch (expr->kind) {
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return expr->type->kind == TYPE_ARRAY || expr->type->kind == TYPE_RECORD ? 0 : 1;
    case EXPR_ADDRESS:
        return expr->arg[0]->kind == EXPR_VAR ? 0 : -own_cost(expr->arg[0]);
    case EXPR_CALL:
        return call_cost(expr);
    case EXPR_CAST:
        return !is_vector && is_floating(expr->type) != is_floating(expr->arg[0]->type);
    case EXPR_SELECT:
        return 1.5;
    case EXPR_BINARY:
        if (expr->op != OP_DIV && expr->op != OP_REM && expr->op != OP_FLOOR_DIV)
            return is_floating(expr->arg[0]->type) ? 1 : unit;
        if (is_floating(expr->type))
            return DIVISION;
        const Expr *divisor =
            is_vector && expr->arg[1]->kind == EXPR_INIT ? expr->arg[1]->arg[0] : expr->arg[1];
        if (divisor->kind == EXPR_INT && (!is_vector || expr->type->base->size == 4))
            return 6 * unit;
        return is_vector ? (DIVISION + 2.0) * (double)expr->type->length : DIVISION;
    default:
        return expr->kind == EXPR_UNARY ? unit : 0;
    }
}

static double expr_cost(const Expr *expr)
{
    if (!expr)
        return 0;
    if (expr->kind == EXPR_INIT && expr->type->kind == TYPE_VECTOR &&
        ir_equal(expr->arg[0], expr->arg[expr->arity - 1]))
        return expr_cost(expr->arg[0]);
    double cost = own_cost(expr);
    for (size_t i = 0; i < expr->arity; i++)
        cost +=
            expr_cost(expr->arg[i]) + (expr->kind == EXPR_INIT && expr->arg[i]->kind != EXPR_INT);
    return cost;
}

/* How long after `operand` is ready `expr` is; negative if it does not wait for it. */
static double delay(const Expr *expr, const Expr *operand)
{
    double longest = -1;

    if (ir_equal(expr, operand))
        return 0;
    for (size_t i = 0; i < expr->arity; i++) {
        double wait = delay(expr->arg[i], operand);
        longest = MAX(longest, wait);
    }
    return longest < 0 ? longest : longest + (LATENCY - 1) + own_cost(expr);
}

/* The longest floating recurrence among the statements that every iteration runs. */
static double recurrence(const Stmt *body)
{
    double longest = 0;
    FOR_EACH (stmt, body->list)
        if (stmt->kind == STMT_ASSIGN && is_floating(stmt->target->type)) {
            double wait = delay(stmt->expr, stmt->target);
            longest = MAX(longest, wait);
        }
    return longest;
}

double cost_trips(const Stmt *loop)
{
    return loop->frequency > 0 ? loop->frequency : USUAL_TRIPS;
}

double cost_of(const Stmt *stmt)
{
    if (!stmt || (stmt->kind == STMT_DECL && stmt->var->type->kind == TYPE_ARRAY))
        return 0;
    double cost = expr_cost(stmt->expr) + expr_cost(stmt->target);
    double body = cost_of(stmt->body), other = cost_of(stmt->other);

    FOR_EACH (child, stmt->list)
        cost += cost_of(child);
    if (stmt->kind == STMT_LOOP) {
        double chain = recurrence(stmt->body);
        return cost_trips(stmt) * MAX(1 + cost + body + other, chain);
    }
    if (stmt->kind == STMT_IF && stmt->frequency > 0)
        return 1 + cost + stmt->frequency * body + MAX(1 - stmt->frequency, 0) * other;
    if (stmt->kind == STMT_IF)
        return MISPREDICTION + cost + (stmt->other ? 0.5 : 0.75) * (body + other);
    return cost;
}

/* A loop whose counter subscripts a short array is short. */
static double guess_trips(Arena *arena, Stmt *loop)
{
    VarList counters = ir_assigned_vars(arena, loop->other);
    ExprList nodes = ir_exprs_in(arena, loop);
    double trips = USUAL_TRIPS;

    FOR_EACH (node, nodes)
        if (node->kind == EXPR_INDEX && node->arg[0]->type->length > 0 &&
            node->arg[1]->kind == EXPR_VAR && vars_contain(&counters, node->arg[1]->var))
            trips = MIN(trips, 0.75 * (double)node->arg[0]->type->length);
    return trips;
}

static bool note_trips(Stmt *block, void *arena)
{
    for (size_t i = 0; i < block->list.count; i++)
        if (block->list.at[i]->kind == STMT_LOOP && block->list.at[i]->frequency == 0) {
            int64_t trips = trips_constant(arena, block, i);
            block->list.at[i]->frequency =
                trips >= 0 ? (double)trips : guess_trips(arena, block->list.at[i]);
        }
    return true;
}

void cost_note_trips(Arena *arena, Stmt *block)
{
    ir_walk(block, note_trips, arena);
}
