/* Loops whose trip count is a constant. */
#include "Dependence/induction.h"
#include "Dependence/poly.h"
#include "Transform/vectorize/scalar.h"

enum { UNROLLED_TRIPS_LIMIT = 32, UNROLLED_SIZE_LIMIT = 900 };

bool trips_fit_long(Arena *arena, const Stmt *loop)
{
    ExprList parts = ir_subexprs(arena, loop->expr);
    FOR_EACH (part, parts)
        if (!loop->counted && part->type->kind == TYPE_INT && !ir_widens(part->type, &type_long))
            return false;
    return true;
}

Counter trips_counter(Arena *arena, Stmt *loop)
{
    const Expr *test = loop->expr;

    if (!test || (test->op != OP_LT && test->op != OP_LE) || loop->tests_last || !loop->other ||
        !trips_fit_long(arena, loop))
        return (Counter){0};
    const Expr *counter = ir_without_widening(test->arg[0]);
    ScalarList inductions = induction_variables(arena, loop);
    const Scalar *induction =
        counter->kind == EXPR_VAR ? scalars_find(&inductions, counter->var) : NULL;
    VarList assigned = ir_assigned_vars(arena, loop), in_body = ir_assigned_vars(arena, loop->body);
    if (!induction || !ir_is_int(induction->stride, 1) || counter->type->kind != TYPE_INT ||
        (induction->wraps && counter->type->size < type_long.size) ||
        vars_contain(&in_body, counter->var) || ir_mentions_any(test->arg[1], &assigned) ||
        ir_loads(test->arg[1]))
        return (Counter){0};
    Expr *bound = ir_cast(arena, &type_long, ir_clone_expr(arena, test->arg[1]));
    return (Counter){counter->var,
                     ir_binary(arena, OP_ADD, bound, ir_long(arena, test->op == OP_LE))};
}

void trips_keep_scalar(Arena *arena, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    FOR_EACH (inner, stmts) {
        inner->independent = false;
        inner->vectors = -1;
    }
}

bool trips_has_inner_loop(Arena *arena, Stmt *loop)
{
    StmtList stmts = ir_stmts_in(arena, loop->body);
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_LOOP)
            return true;
    return false;
}

Expr *trips_exact(Arena *arena, Stmt *loop)
{
    ScalarList inductions = induction_variables(arena, loop);
    Count count = induction_count(arena, loop, &inductions);
    return count.may_wrap || count.requirements.count > 0 || !trips_fit_long(arena, loop)
               ? NULL
               : count.trips;
}

Expr *trips_start(Arena *arena, const Stmt *block, size_t index, const Var *var)
{
    VarList changed = {0};

    while (index-- > 0) {
        Stmt *stmt = block->list.at[index];
        VarList assigned = ir_assigned_vars(arena, stmt);
        FOR_EACH (other, assigned)
            vars_add(arena, &changed, other);
        if (ir_scalar_target(stmt) == var)
            return structure_may_trap(stmt->expr) || ir_mentions_any(stmt->expr, &changed)
                       ? NULL
                       : stmt->expr;
        if (stmt->kind == STMT_LABEL || vars_contain(&changed, var))
            break;
    }
    return NULL;
}

Expr *trips_on_entry(Arena *arena, const Stmt *block, size_t index, Expr *expr)
{
    Stmt *holder = ir_eval(arena, expr);
    VarList vars = ir_free_vars(arena, holder),
            assigned = ir_assigned_vars(arena, block->list.at[index]);

    FOR_EACH (var, vars) {
        Expr *start = vars_contain(&assigned, var) ? trips_start(arena, block, index, var) : NULL;
        if (start)
            scope_substitute(arena, holder, var, start);
    }
    return holder->expr;
}

int64_t trips_constant(Arena *arena, const Stmt *block, size_t index)
{
    Stmt *loop = block->list.at[index];
    ScalarList inductions = induction_variables(arena, loop);
    Count count = induction_count(arena, loop, &inductions);
    int64_t trips;

    if (!count.trips || count.may_wrap || !trips_fit_long(arena, loop))
        return -1;
    FOR_EACH (requirement, count.requirements)
        if (!ir_is_int(trips_on_entry(arena, block, index, requirement), 1))
            return -1;
    Poly value = poly_from(&(PolyRules){.arena = arena},
                           trips_on_entry(arena, block, index, count.trips), 0);
    return poly_is_constant(value, &trips) ? MAX(trips, 0) : -1;
}

static bool is_small(Arena *arena, Stmt *loop, int64_t trips)
{
    StmtList inside = ir_stmts_in(arena, loop->body);
    ExprList nodes = ir_exprs_in(arena, loop->body);

    FOR_EACH (stmt, inside)
        if (stmt->kind == STMT_LOOP || stmt->ordered)
            return false;
    /* Given constant arguments, the compiler would compute the call, and round better than libm. */
    FOR_EACH (node, nodes)
        if (ir_calls(node, BUILTIN_MATH) &&
            !g_str_has_prefix(node->function->name, "__builtin_sqrt"))
            return false;
    return trips >= 0 && trips <= UNROLLED_TRIPS_LIMIT && !loop->ordered && loop->vectors >= 0 &&
           (size_t)trips * nodes.count <= UNROLLED_SIZE_LIMIT && !ir_jumps_out(arena, loop->body);
}

/* The steps stay: splitting webs and propagating turn the counters into constants. */
bool trips_unroll(Arena *arena, Stmt *block)
{
    bool unrolled = false;
    for (size_t i = 0; block && i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        unrolled |= trips_unroll(arena, stmt->kind == STMT_BLOCK ? stmt : stmt->body);
        unrolled |= trips_unroll(arena, stmt->other);
        int64_t trips = stmt->kind == STMT_LOOP ? trips_constant(arena, block, i) : -1;
        if (trips < 0 || !is_small(arena, stmt, trips))
            continue;
        unrolled = true;
        block->list.at[i] = ir_block(arena);
        while (trips-- > 0) {
            ir_append(arena, block->list.at[i], ir_clone_fresh(arena, stmt->body));
            ir_append(arena, block->list.at[i], ir_clone_fresh(arena, stmt->other));
        }
    }
    return unrolled;
}
