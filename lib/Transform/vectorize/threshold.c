/* Cuts a loop in two where its counter passes a threshold, so that neither half needs the test:
 *
 *     for (; w < n; w++) if (w >= t) A; else B;
 * =>  for (; w < min(n, t); w++) B;  for (; w < n; w++) A;
 */
#include "Dependence/poly.h"
#include "Transform/vectorize/scalar.h"

enum { SIZE_LIMIT = 200 };

/* A long may well be LONG_MIN or LONG_MAX, for no threshold at all. */
static bool may_overflow(Poly bound)
{
    FOR_EACH (term, bound)
        FOR_EACH (factor, term.factors)
            if (factor->type->size == type_long.size && (bound.count > 1 || term.coefficient != 1))
                return true;
    return false;
}

/* If `test` is false up to some value of the counter and true from there on, or the reverse,
 * returns that value and sets `below` to what it is before. */
static Expr *threshold_of(Arena *arena, Stmt *loop, Var *counter, Expr *test, bool *below)
{
    if (test->op < OP_LT || test->op > OP_GE || test->arg[0]->type->kind != TYPE_INT ||
        !test->arg[0]->type->is_signed)
        return NULL;
    PolyRules rules = {.arena = arena};
    VarList assigned = ir_assigned_vars(arena, loop);
    Poly difference =
        poly_add(arena, poly_from(&rules, test->arg[0], 0), -1, poly_from(&rules, test->arg[1], 0));

    for (int64_t slope = -1; slope <= 1; slope += 2) {
        /* The test is `counter op bound`. */
        Op op = slope > 0 ? test->op : ir_swapped(test->op);
        Poly rest = poly_add(arena, poly_atom(arena, ir_var(arena, counter)), -slope, difference);
        Expr *bound = poly_expr(arena, rest);
        if (ir_mentions_any(bound, &assigned) || structure_may_trap(bound) || may_overflow(rest))
            continue;
        *below = op == OP_LT || op == OP_LE;
        return op == OP_LT || op == OP_GE
                   ? bound
                   : ir_binary(arena, OP_ADD,
                               ir_binary(arena, OP_MIN, bound, ir_long(arena, INT64_MAX - 1)),
                               ir_long(arena, 1));
    }
    return NULL;
}

static void decide(Arena *arena, Stmt *loop, const Expr *test, bool outcome)
{
    ExprList nodes = ir_exprs_in(arena, loop->body);
    FOR_EACH (node, nodes)
        if (ir_equal(node, test))
            *node = *ir_int(arena, node->type, outcome);
    scope_simplify(arena, loop->body);
}

static void cut(Arena *arena, Stmt *loop, Counter counter, const Expr *test, Expr *threshold,
                bool below)
{
    Stmt *block = ir_block(arena), *first = ir_clone_fresh(arena, loop);
    Stmt *second = arena_copy(arena, loop, sizeof *loop);
    Var *end = ir_temporary(arena, "threshold", &type_long);

    decide(arena, first, test, below);
    decide(arena, second, test, !below);
    first->expr = ir_binary(arena, OP_LT, ir_cast(arena, &type_long, ir_var(arena, counter.var)),
                            ir_var(arena, end));
    threshold =
        ir_binary(arena, OP_MAX, threshold, ir_cast(arena, &type_long, ir_var(arena, counter.var)));
    ir_append(arena, block, ir_decl(arena, end, ir_binary(arena, OP_MIN, counter.end, threshold)));
    ir_append(arena, block, first);
    ir_append(arena, block, second);
    *loop = *block;
}

bool threshold_split(Arena *arena, Stmt *loop)
{
    Counter counter = trips_counter(arena, loop);
    ExprList nodes = ir_exprs_in(arena, loop->body);
    VarList own = ir_declared_vars(arena, loop);
    bool below;

    if (!counter.var || nodes.count > SIZE_LIMIT || ir_early_exit(arena, loop))
        return false;
    FOR_EACH (test, nodes) {
        Expr *threshold = threshold_of(arena, loop, counter.var, test, &below);
        if (threshold && !ir_mentions_any(test, &own)) {
            cut(arena, loop, counter, ir_clone_expr(arena, test), threshold, below);
            return true;
        }
    }
    return false;
}
