/* An innermost loop whose addresses are linear runs only its first and last iterations, which is
 * what makes this cheap. */
#include "Transform/hulls.h"

#include "Dependence/induction.h"
#include "IR/query.h"
#include "Partition/calls.h"

static void widen(Slice *slice, Stmt *block, const Access *access, Expr *address)
{
    Survey *survey = (Survey *)slice;
    Arena *arena = slice->arena;
    Var *at = ir_temporary(arena, "at", &type_long);
    Expr *end =
        ir_binary(arena, OP_ADD, ir_var(arena, at), ir_long(arena, access->expr->type->size));

    PUSH(arena, survey->addresses, at);
    ir_append(arena, block, ir_decl(arena, at, NULL));
    ir_append(arena, block, ir_set(arena, at, address));
    if (survey->visits)
        ir_append(
            arena, block,
            ir_set(arena, survey->visits,
                   ir_binary(arena, OP_ADD, ir_var(arena, survey->visits), ir_long(arena, 1))));
    FOR_EACH (hull, survey->hulls)
        if (hull.array == access->array) {
            ir_append(arena, block,
                      ir_set(arena, hull.low,
                             ir_binary(arena, OP_MIN, ir_var(arena, hull.low), ir_var(arena, at))));
            ir_append(
                arena, block,
                ir_set(arena, hull.high, ir_binary(arena, OP_MAX, ir_var(arena, hull.high), end)));
        }
}

static bool is_hull(const Survey *survey, const Var *var)
{
    FOR_EACH (hull, survey->hulls)
        if (hull.low == var || hull.high == var)
            return true;
    return false;
}

static bool is_linear(const Survey *survey, Stmt *loop, const ScalarList *scalars)
{
    Arena *arena = survey->slice.arena;
    StmtList stmts = ir_stmts_in(arena, loop);

    FOR_EACH (stmt, stmts) {
        const Var *var = ir_scalar_target(stmt);
        const Scalar *scalar = scalars_find(scalars, var);
        if (stmt != loop && stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECL && !var)
            return false;
        if (scalar && !is_hull(survey, var) && scalar->role != SCALAR_PRIVATE &&
            (scalar->role != SCALAR_INDUCTION ||
             (scalar->wraps && var->type->size < type_long.size)))
            return false;
        if (vars_contain(&survey->addresses, var) &&
            !induction_is_linear(arena, loop, scalars, var))
            return false;
    }
    return true;
}

/* The slice writes no memory, so a bound such as start[i + 1] can be read once. */
static void load_bound_once(Arena *arena, Stmt *block, Stmt *loop)
{
    VarList assigned = ir_assigned_vars(arena, loop);
    Expr **bound = loop->expr && ir_is_comparison(loop->expr->op) && !loop->tests_last
                       ? &loop->expr->arg[1]
                       : NULL;
    if (!bound || !ir_loads(*bound) || ir_mentions_any(*bound, &assigned))
        return;
    Var *var = ir_temporary(arena, "bound", (*bound)->type);
    ir_append(arena, block, ir_decl(arena, var, NULL));
    ir_append(arena, block, ir_set(arena, var, *bound));
    *bound = ir_var(arena, var);
}

static bool skip_middle(const Survey *survey, Stmt *block, Stmt *loop)
{
    Arena *arena = survey->slice.arena;
    load_bound_once(arena, block, loop);
    ScalarList scalars = scalars_classify(arena, loop);
    Count count = induction_count(arena, loop, &scalars);
    if (!count.trips || !is_linear(survey, loop, &scalars))
        return false;

    Var *skipped = ir_temporary(arena, "skipped", &type_long);
    Expr *middle = ir_binary(
        arena, OP_MAX, ir_binary(arena, OP_SUB, count.trips, ir_long(arena, 2)), ir_long(arena, 0));
    FOR_EACH (requirement, count.requirements)
        middle = ir_select(arena, requirement, middle, ir_long(arena, 0));
    ir_append(arena, block, ir_decl(arena, skipped, middle));
    FOR_EACH (scalar, scalars)
        if (scalar.role == SCALAR_INDUCTION)
            ir_append(arena, loop->other,
                      ir_set(arena, scalar.var,
                             induction_after(arena, scalar_at, ir_var(arena, scalar.var),
                                             scalar.stride, ir_var(arena, skipped))));
    ir_append(arena, loop->other, ir_set(arena, skipped, ir_long(arena, 0)));
    return true;
}

static void visit_loop(Slice *slice, Stmt *block, const Stmt *original, Stmt *copy)
{
    Survey *survey = (Survey *)slice;
    if (original == slice->split->loop->stmt)
        survey->loop = copy;
    else if (!skip_middle(survey, block, copy))
        survey->depth = MAX(survey->depth, table_loop(slice->split->table, original)->depth);
}

void hulls_survey(Survey *survey, const Split *split, ArrayList arrays, Var *visits)
{
    Arena *arena = split->table->arena;
    Stmt *body = split->table->nest->body;
    *survey = (Survey){.slice = {.split = split,
                                 .arena = arena,
                                 .arrays = arrays,
                                 .report = widen,
                                 .visit_loop = visit_loop},
                       .visits = visits};
    FOR_EACH (array, arrays)
        PUSH(arena, survey->hulls,
             (Hull){array, ir_temporary(arena, "low", &type_long),
                    ir_temporary(arena, "high", &type_long)});
    slice_of(&survey->slice, body);
    /* Loops look endless until their counters are known to be needed, so only this pass counts. */
    survey->depth = 0;
    survey->code = slice_of(&survey->slice, body);
}

void hulls_declare(const Survey *survey, Stmt *block)
{
    Arena *arena = survey->slice.arena;
    FOR_EACH (hull, survey->hulls) {
        ir_append(arena, block, ir_decl(arena, hull.low, NULL));
        ir_append(arena, block, ir_decl(arena, hull.high, NULL));
    }
    hulls_clear(survey, block);
}

void hulls_clear(const Survey *survey, Stmt *block)
{
    Arena *arena = survey->slice.arena;
    FOR_EACH (hull, survey->hulls) {
        ir_append(arena, block, ir_set(arena, hull.low, ir_long(arena, INT64_MAX)));
        ir_append(arena, block, ir_set(arena, hull.high, ir_long(arena, 0)));
    }
}

void hulls_describe(Arena *arena, Stmt *block, Hull hull, Var *sink)
{
    Expr *bytes = ir_binary(arena, OP_SUB, ir_var(arena, hull.high), ir_var(arena, hull.low));
    int mode = hull.array->written ? PARCC_READ | PARCC_WRITE : PARCC_READ;
    Stmt *piece = RUNTIME_STMT(arena, "parcc_bytes", ir_var(arena, sink),
                               ir_cast(arena, &type_void_pointer, ir_var(arena, hull.low)),
                               calls_mode(arena, mode), bytes);
    ir_append(arena, block, ir_if(arena, ir_var(arena, hull.high), piece, NULL));
}

bool hulls_may_load(const Access *access)
{
    return access->exact &&
           (!table_has_opaque(access->domain) || access->statement->stmt->kind == STMT_LOOP);
}
