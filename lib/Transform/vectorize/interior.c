/* Splits a loop's interior from its edges. Clamped, mirrored and periodic subscripts, and tests for
 * the boundary, are settled for all iterations but the first and last few:
 *
 *     for (; x < n; x++) b[x] = a[x > 0 ? x - 1 : 0] + a[(x + 1) % n];
 * =>
 *     while (x < n)
 *         if (x >= 1 && x < n - 1) for (; x < n - 1; x++) b[x] = a[x - 1] + a[x + 1];
 *         else { one iteration as it was }
 *
 * Which side of a test is the interior is a guess, and a wrong one only costs time. */
#include "Dependence/induction.h"
#include "Dependence/poly.h"
#include "Transform/vectorize/scalar.h"

enum { EDGE_LIMIT = 32 }; /* iterations */

/* A value between slope * x + low and slope * x + high, for the loop's counter x. */
typedef struct Range {
    int64_t slope;
    Poly low, high;
} Range;

typedef struct Fact {
    const Var *var;
    Range range;
} Fact;

typedef VEC(Fact) Facts;
typedef VEC(Poly) Bounds;

typedef struct Interior {
    Arena *arena;
    const Var *counter;
    Poly end;
    VarList assigned, subscripts;
    Facts facts;
    Bounds firsts, ends; /* the interior has x >= each first, and x < each end */
} Interior;

static Poly plus(const Interior *in, Poly poly, int64_t constant)
{
    return poly_add(in->arena, poly, 1, poly_constant(in->arena, constant));
}

static Range range_add(const Interior *in, Range a, int64_t scale, Range b)
{
    return (Range){a.slope + scale * b.slope,
                   poly_add(in->arena, a.low, scale, scale > 0 ? b.low : b.high),
                   poly_add(in->arena, a.high, scale, scale > 0 ? b.high : b.low)};
}

static bool between(const Interior *in, int64_t low, int64_t high, Range *range)
{
    *range = (Range){0, poly_constant(in->arena, low), poly_constant(in->arena, high)};
    return true;
}

static Poly value_of(const Interior *in, Expr *expr)
{
    return poly_from(&(PolyRules){.arena = in->arena}, expr, expr->type->size == 8 ? 64 : 0);
}

/* Extends [*low, *high] to every element of an initializer. */
static bool extend_over(const Interior *in, Expr *init, int64_t *low, int64_t *high)
{
    int64_t value = 0;

    if (init && init->kind == EXPR_INIT) {
        for (size_t i = 0; i < init->arity; i++)
            if (!extend_over(in, init->arg[i], low, high))
                return false;
    } else if (init && !poly_is_constant(value_of(in, init), &value)) {
        return false;
    }
    *low = MIN(*low, value);
    *high = MAX(*high, value);
    return true;
}

static bool range_of(const Interior *in, Expr *expr, Range *range);

static bool range_of_factor(const Interior *in, Expr *factor, Range *range)
{
    const Var *root = ir_root_var(factor);
    int64_t low = 0, high = 0;

    if (root == in->counter) {
        *range = (Range){.slope = 1};
        return true;
    }
    FOR_EACH (fact, in->facts)
        if (fact.var == root) {
            *range = fact.range;
            return true;
        }
    if (root && root->is_const && root->init && factor->kind == EXPR_INDEX &&
        factor->arg[0]->kind != EXPR_MEMBER && factor->type->is_signed)
        return extend_over(in, root->init, &low, &high) && between(in, low, high, range);
    if (factor->op == OP_REM && factor->arg[1]->kind == EXPR_INT && factor->arg[1]->integer > 0)
        return between(in, 1 - factor->arg[1]->integer, factor->arg[1]->integer - 1, range);
    if (factor->op != OP_DIV || factor->arg[1]->kind != EXPR_INT || factor->arg[1]->integer < 1 ||
        !factor->type->is_signed || !range_of(in, factor->arg[0], range))
        return false;
    return range->slope == 0 && poly_is_constant(range->low, &low) &&
           poly_is_constant(range->high, &high) &&
           between(in, low / factor->arg[1]->integer, high / factor->arg[1]->integer, range);
}

static bool is_invariant(const Interior *in, Term term)
{
    FOR_EACH (factor, term.factors)
        if (ir_mentions_any(factor, &in->assigned) || structure_may_trap(factor))
            return false;
    return true;
}

static bool range_of_poly(const Interior *in, Poly poly, Range *range)
{
    *range = (Range){0};
    FOR_EACH (term, poly) {
        Poly alone = {&term, 1, 1};
        Range part = {0, alone, alone};
        int64_t scale = 1;
        if (term.coefficient > INT32_MAX || term.coefficient < INT32_MIN)
            return false;
        if (!is_invariant(in, term)) {
            if (term.factors.count != 1 || !range_of_factor(in, term.factors.at[0], &part))
                return false;
            scale = term.coefficient;
        }
        *range = range_add(in, *range, scale, part);
    }
    return true;
}

static bool range_of(const Interior *in, Expr *expr, Range *range)
{
    return expr->type->kind == TYPE_INT && range_of_poly(in, value_of(in, expr), range);
}

/* Whether the middle of `range`, without its slope, is close to `place`. */
static bool is_near(const Interior *in, Range range, Poly place)
{
    int64_t twice;
    Poly gap = poly_add(in->arena, poly_add(in->arena, range.low, 1, range.high), -2, place);
    return poly_is_constant(gap, &twice) && ABS(twice) <= (int64_t)2 * EDGE_LIMIT;
}

/* Of two bounds that differ by a constant, keeps the one that is further in direction `inward`. */
static void tighten(Interior *in, Bounds *bounds, Poly bound, int64_t inward)
{
    int64_t gap;
    FOR_EACH (known, *bounds)
        if (poly_is_constant(poly_add(in->arena, bound, -1, known), &gap)) {
            *known_at = gap * inward > 0 ? bound : known;
            return;
        }
    PUSH(in->arena, *bounds, bound);
}

/* The sign that `difference` has throughout the interior, which shrinks to make it so; or 0. */
static int64_t settle_sign(Interior *in, Poly difference, bool in_subscript)
{
    Range range;
    if (!range_of_poly(in, difference, &range) || ABS(range.slope) != 1)
        return 0;
    Range zero = range_add(in, (Range){0}, -range.slope, range); /* where x makes it zero */
    if (is_near(in, zero, (Poly){0})) {
        tighten(in, &in->firsts, plus(in, zero.high, 1), 1);
        return range.slope;
    }
    if (!in_subscript && !is_near(in, zero, in->end))
        return 0;
    tighten(in, &in->ends, zero.low, -1);
    return -range.slope;
}

static Expr *settle_comparison(Interior *in, Expr *test, bool in_subscript)
{
    Arena *arena = in->arena;
    const Type *type = test->arg[0]->type;

    if (type->kind != TYPE_INT || (!type->is_signed && (type->size < 8 || test->op < OP_EQ)))
        return test;
    Poly difference = poly_add(arena, value_of(in, test->arg[0]), -1, value_of(in, test->arg[1]));
    int64_t sign = settle_sign(in, difference, in_subscript);
    return sign ? ir_binary(arena, test->op, ir_long(arena, sign), ir_long(arena, 0)) : test;
}

/* e % m is e - turns * m where that lies in [0, m). */
static Expr *settle_remainder(Interior *in, Expr *expr, Expr *modulus)
{
    Arena *arena = in->arena;
    Range range, period;
    int64_t constant;

    if (!range_of(in, expr->arg[0], &range) || range.slope != 1 ||
        !range_of(in, modulus, &period) || ir_mentions_any(modulus, &in->assigned) ||
        structure_may_trap(modulus) ||
        (poly_is_constant(period.low, &constant) && constant <= (int64_t)2 * EDGE_LIMIT))
        return expr;
    /* A plain x % m more likely splits a flat index than wraps a neighbour. */
    if (range.low.count + range.high.count == 0 && !is_near(in, period, in->end))
        return expr;
    for (int64_t turns = 0; turns <= 2; turns++, range = range_add(in, range, -1, period))
        if (is_near(in, range, (Poly){0})) {
            tighten(in, &in->firsts, poly_add(arena, (Poly){0}, -1, range.low), 1);
            tighten(in, &in->ends, poly_add(arena, period.low, -1, range.high), -1);
            Expr *whole = ir_binary(arena, OP_MUL, ir_int(arena, expr->type, turns), modulus);
            return turns ? ir_binary(arena, OP_SUB, expr->arg[0], whole) : expr->arg[0];
        }
    return expr;
}

static Expr *settle_node(Interior *in, Expr *expr, bool in_subscript)
{
    Arena *arena = in->arena;

    if (ir_is_comparison(expr->op))
        return settle_comparison(in, expr, in_subscript);
    if (expr->op == OP_REM)
        return settle_remainder(in, expr, expr->arg[1]);
    if (expr->op == OP_AND && expr->arg[1]->kind == EXPR_INT && expr->arg[1]->integer > 0 &&
        expr->arg[1]->integer < INT32_MAX && !(expr->arg[1]->integer & (expr->arg[1]->integer + 1)))
        return settle_remainder(in, expr, ir_int(arena, expr->type, expr->arg[1]->integer + 1));
    if (in_subscript && ir_calls(expr, BUILTIN_PURE) && expr->type->kind == TYPE_INT &&
        g_str_has_suffix(expr->function->name, "abs")) {
        int64_t sign = settle_sign(in, value_of(in, expr->arg[0]), true);
        return sign > 0 ? expr->arg[0] : sign < 0 ? ir_unary(arena, OP_NEG, expr->arg[0]) : expr;
    }
    return scope_fold(expr, arena);
}

/* Settling one could leave a division by a literal zero, which compilers warn of. */
static bool has_divisor(const Expr *expr)
{
    return expr->op == OP_DIV || expr->op == OP_REM;
}

static Expr *settle(Interior *in, Expr *expr, bool in_subscript)
{
    for (size_t i = 0; expr && i < expr->arity; i++)
        if (i == 0 || !has_divisor(expr))
            expr->arg[i] =
                settle(in, expr->arg[i], in_subscript || (expr->kind == EXPR_INDEX && i == 1));
    return expr ? settle_node(in, expr, in_subscript) : NULL;
}

static void forget(Interior *in, Stmt *stmt)
{
    VarList assigned = ir_assigned_vars(in->arena, stmt);
    Facts kept = {0};

    FOR_EACH (fact, in->facts)
        if (stmt->kind != STMT_LABEL && !vars_contain(&assigned, fact.var))
            PUSH(in->arena, kept, fact);
    in->facts = kept;
}

static bool sets_subscript(const Interior *in, Stmt *stmt)
{
    VarList assigned = ir_assigned_vars(in->arena, stmt),
            declared = ir_declared_vars(in->arena, stmt);
    FOR_EACH (var, assigned)
        if (vars_contain(&in->subscripts, var) && !vars_contain(&declared, var))
            return true;
    return false;
}

static void visit(Interior *in, Stmt *stmt);

static void visit_loop(Interior *in, Stmt *loop)
{
    Counter counter = trips_counter(in->arena, loop);
    Range first, end;
    bool is_known = counter.var && range_of(in, ir_var(in->arena, counter.var), &first) &&
                    range_of(in, counter.end, &end) && first.slope == end.slope;

    forget(in, loop);
    if (is_known)
        PUSH(in->arena, in->facts,
             (Fact){counter.var, {first.slope, first.low, plus(in, end.high, -1)}});
    visit(in, loop->body);
}

static void visit_if(Interior *in, Stmt *stmt)
{
    stmt->expr = settle(in, stmt->expr, sets_subscript(in, stmt));
    if (stmt->expr->kind == EXPR_INT) {
        Stmt *taken = stmt->expr->integer ? stmt->body : stmt->other;
        *stmt = taken ? *taken : (Stmt){.kind = STMT_BLOCK};
        visit(in, stmt);
        return;
    }
    Facts before = in->facts;
    visit(in, stmt->body);
    in->facts = before;
    visit(in, stmt->other);
    in->facts = before;
    forget(in, stmt);
}

/* Facts are only ever added to a list that `forget` has just made, so older lists stay valid. */
static void visit(Interior *in, Stmt *stmt)
{
    Range range;

    if (!stmt)
        return;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (child, stmt->list)
            visit(in, child);
    } else if (stmt->kind == STMT_IF && !stmt->ordered) {
        visit_if(in, stmt);
    } else if (stmt->kind == STMT_ASSIGN) {
        stmt->expr = settle(in, stmt->expr, sets_subscript(in, stmt));
        stmt->target = settle(in, stmt->target, false);
        bool is_known = ir_scalar_target(stmt) && range_of(in, stmt->expr, &range);
        forget(in, stmt);
        if (is_known)
            PUSH(in->arena, in->facts, (Fact){stmt->target->var, range});
    } else {
        Facts before = in->facts;
        if (stmt->kind == STMT_LOOP)
            visit_loop(in, stmt);
        in->facts = before;
        forget(in, stmt);
    }
}

static void add_integers(Interior *in, Expr *expr)
{
    ExprList nodes = ir_subexprs(in->arena, expr);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_VAR && node->type->kind == TYPE_INT)
            vars_add(in->arena, &in->subscripts, node->var);
}

static void find_subscripts(Interior *in, Stmt *body)
{
    ExprList nodes = ir_exprs_in(in->arena, body);
    StmtList stmts = ir_stmts_in(in->arena, body);

    FOR_EACH (node, nodes)
        if (node->kind == EXPR_INDEX)
            add_integers(in, node->arg[1]);
    for (size_t i = stmts.count; i-- > 0;)
        if (vars_contain(&in->subscripts, ir_scalar_target(stmts.at[i])))
            add_integers(in, stmts.at[i]->expr);
}

static Var *bound(Interior *in, Stmt *block, const char *name, Op op, Bounds bounds, Expr *value)
{
    Var *var = ir_temporary(in->arena, name, &type_long);
    FOR_EACH (poly, bounds)
        value = value ? ir_binary(in->arena, op, value, poly_expr(in->arena, poly))
                      : poly_expr(in->arena, poly);
    ir_append(in->arena, block, ir_decl(in->arena, var, value));
    return var;
}

/* `loop` becomes a block that runs `inner` where it may, and single iterations elsewhere. */
static void surround(Interior *in, Stmt *loop, Stmt *inner, Counter counter)
{
    Arena *arena = in->arena;
    Stmt *block = ir_block(arena), *edge = ir_block(arena), *body = ir_block(arena);
    Var *end = bound(in, block, "interior_end", OP_MIN, in->ends, counter.end);

    inner->expr = ir_binary(arena, OP_LT, ir_cast(arena, &type_long, ir_var(arena, counter.var)),
                            ir_var(arena, end));
    Expr *inside = ir_clone_expr(arena, inner->expr);
    if (in->firsts.count > 0) {
        Var *first = bound(in, block, "interior_first", OP_MAX, in->firsts, NULL);
        inside = ir_binary(arena, OP_LOGICAL_AND,
                           ir_binary(arena, OP_GE,
                                     ir_cast(arena, &type_long, ir_var(arena, counter.var)),
                                     ir_var(arena, first)),
                           inside);
    }
    trips_keep_scalar(arena, loop->body);
    structure_name_continue(arena, loop->body);
    ir_append(arena, edge, loop->body);
    ir_append(arena, edge, loop->other);
    ir_append(arena, body, ir_if(arena, inside, inner, edge));
    ir_append(
        arena, block,
        NEW(arena, Stmt, .kind = STMT_LOOP, .expr = loop->expr, .body = body, .frequency = 2));
    *loop = *block;
}

Stmt *interior_split(Arena *arena, Stmt *loop)
{
    Counter counter = trips_counter(arena, loop);

    if (!counter.var || ir_early_exit(arena, loop) || cost_trips(loop) < EDGE_LIMIT)
        return NULL;
    Stmt *inner = ir_clone_fresh(arena, loop);
    Interior in = {arena, counter.var, .assigned = ir_assigned_vars(arena, inner)};
    in.end = value_of(&in, counter.end);
    find_subscripts(&in, inner->body);
    visit(&in, inner->body);
    if (in.firsts.count + in.ends.count == 0)
        return NULL;
    webs_split(arena, inner->body);
    scope_propagate(arena, inner->body);
    surround(&in, loop, inner, counter);
    return inner;
}
