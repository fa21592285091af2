/* Makes one loop of two where the inner one sweeps exactly the gap between two iterations of the
 * outer one in every array, as the channels of a pixel do:
 *
 *     for (; x < w; x++) for (c = 0; c < m; c++) b[x * m + c] = a[(x + 1) * m + c];
 * =>  for (k = 0; k < (w - x) * m; k++) (&b[x * m])[k] = (&a[(x + 1) * m])[k];
 */
#include "Dependence/poly.h"
#include "Transform/vectorize/scalar.h"

typedef struct Nesting {
    Arena *arena;
    Counter outer, inner;
    VarList assigned;
    Poly trips; /* of the inner loop */
    Var *row, *flat;
    VEC(Poly) gaps; /* each must be zero */
    bool failed;
} Nesting;

/* How much `address` grows with `counter`. Fails unless that is the same throughout the loops. */
static Poly slope(Nesting *n, Poly address, Var *counter)
{
    Expr *atom = ir_var(n->arena, counter);
    Poly growth = {0};

    FOR_EACH (term, address) {
        Term rest = {.coefficient = term.coefficient};
        bool grows =
            poly_divide_factors(n->arena, term.factors, (ExprList){&atom, 1, 1}, &rest.factors);
        ExprList factors = grows ? rest.factors : term.factors;
        FOR_EACH (factor, factors)
            n->failed |= grows ? ir_mentions_any(factor, &n->assigned) || structure_may_trap(factor)
                               : ir_mentions(factor, counter);
        if (grows)
            PUSH(n->arena, growth, rest);
    }
    return growth;
}

static void require_zero(Nesting *n, Poly gap)
{
    int64_t constant;
    if (poly_is_constant(gap, &constant)) {
        n->failed |= constant != 0;
        return;
    }
    FOR_EACH (known, n->gaps)
        if (poly_add(n->arena, gap, -1, known).count == 0)
            return;
    PUSH(n->arena, n->gaps, gap);
}

static bool flatten(Expr *lvalue, void *data)
{
    Nesting *n = data;
    Arena *arena = n->arena;

    if (!ir_is_memory(lvalue) || !type_is_scalar(lvalue->type) ||
        (lvalue->kind == EXPR_MEMBER && lvalue->field->bits >= 0) ||
        (!ir_mentions(lvalue, n->outer.var) && !ir_mentions(lvalue, n->inner.var)))
        return true;
    Stmt *start = ir_eval(arena, ir_address(arena, ir_clone_expr(arena, lvalue)));
    Poly address = poly_from(&(PolyRules){.arena = arena}, start->expr, 0);
    int64_t step;
    n->failed |=
        !poly_is_constant(slope(n, address, n->inner.var), &step) || step != lvalue->type->size;
    require_zero(n,
                 poly_add(arena, slope(n, address, n->outer.var), -lvalue->type->size, n->trips));

    scope_substitute(arena, start, n->inner.var, ir_int(arena, n->inner.var->type, 0));
    ir_substitute(arena, start, n->outer.var, ir_var(arena, n->row));
    Expr *element = ir_expr(arena, EXPR_INDEX, lvalue->type, 2,
                            (Expr *[]){start->expr, ir_var(arena, n->flat)});
    element->read = lvalue->read;
    element->write = lvalue->write;
    *lvalue = *element;
    return false;
}

/* The loop in a body that is exactly `T c; c = 0; for (; c < m; c++) ...`. */
static Stmt *only_loop(Nesting *n, const Stmt *body)
{
    if (body->list.count != 3 || body->list.at[2]->kind != STMT_LOOP)
        return NULL;
    Stmt *loop = body->list.at[2];
    const Stmt *start = body->list.at[1];
    n->inner = trips_counter(n->arena, loop);
    return n->inner.var && body->list.at[0]->var == n->inner.var &&
                   ir_scalar_target(start) == n->inner.var && ir_is_int(start->expr, 0) &&
                   !ir_mentions_any(n->inner.end, &n->assigned) &&
                   !structure_may_trap(n->inner.end) && loop->independent &&
                   loop->other->list.count == 1 && !ir_early_exit(n->arena, loop)
               ? loop
               : NULL;
}

static Stmt *flat_version(const Nesting *n, const Stmt *loop, const Stmt *inner, Stmt *body)
{
    Arena *arena = n->arena;
    Stmt *block = ir_block(arena);
    Expr *rows =
        ir_binary(arena, OP_SUB, n->outer.end, ir_cast(arena, &type_long, ir_var(arena, n->row)));
    Expr *length = ir_binary(arena, OP_MAX, n->inner.end, ir_long(arena, 0));
    Var *count = ir_temporary(arena, "count", &type_long);

    ir_append(arena, block, ir_decl(arena, n->row, ir_var(arena, n->outer.var)));
    ir_append(arena, block, ir_decl(arena, count, ir_binary(arena, OP_MUL, rows, length)));
    Stmt *flat =
        ir_append_for(arena, block, n->flat, ir_long(arena, 0), ir_var(arena, count), 1, body);
    flat->independent = true;
    flat->source = loop->source;
    flat->vectors = inner->vectors;
    flat->frequency = 4 * cost_trips(loop);
    ir_append(arena, block, ir_set(arena, n->outer.var, ir_clone_expr(arena, n->outer.end)));
    return block;
}

void coalesce_loops(Arena *arena, Stmt *loop, bool may_test)
{
    Nesting n = {arena, trips_counter(arena, loop), .assigned = ir_assigned_vars(arena, loop)};
    Stmt *inner = n.outer.var && loop->independent && loop->other->list.count == 1
                      ? only_loop(&n, loop->body)
                      : NULL;

    if (!inner)
        return;
    n.trips = poly_from(&(PolyRules){.arena = arena}, n.inner.end, 0);
    n.row = ir_temporary(arena, n.outer.var->name, n.outer.var->type);
    n.flat = ir_temporary(arena, "flat", &type_long);
    Stmt *body = ir_clone_fresh(arena, inner->body);
    VarList own = ir_assigned_vars(arena, body);
    FOR_EACH (var, own)
        vars_add(arena, &n.assigned, var);
    ir_walk_exprs(body, flatten, &n);
    if (n.failed || (n.gaps.count > 0 && !may_test) || ir_stmt_mentions(body, n.outer.var) ||
        ir_stmt_mentions(body, n.inner.var))
        return;

    Expr *test = ir_clone_expr(arena, loop->expr);
    FOR_EACH (gap, n.gaps)
        test = ir_binary(arena, OP_LOGICAL_AND, test,
                         ir_binary(arena, OP_EQ, poly_expr(arena, gap), ir_long(arena, 0)));
    Stmt *fallback = n.gaps.count > 0 ? arena_copy(arena, loop, sizeof *loop) : NULL;
    Stmt *choice = ir_if(arena, test, flat_version(&n, loop, inner, body), fallback);
    trips_keep_scalar(arena, fallback);
    choice->frequency = 1;
    *loop = *choice;
}
