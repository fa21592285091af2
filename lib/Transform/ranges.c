/* The guard runs the slice that computes the addresses, and makes the lowest to the highest of each
 * iteration a piece of the footprint. An innermost loop whose addresses are linear runs only its
 * first and last iterations, which is what makes this cheap. */
#include "Transform/ranges.h"

#include "Dependence/dependence.h"
#include "Dependence/induction.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/slice.h"

typedef struct Hull {
    const Array *array;
    Var *low, *high;
} Hull;

typedef struct Measure {
    Slice slice;
    VEC(Hull) hulls;
    VarList addresses;
    Var *sink;
    int depth; /* of the deepest loop that still runs in full */
} Measure;

static void widen(Slice *slice, Stmt *block, const Access *access, Expr *address)
{
    Measure *measure = (Measure *)slice;
    Arena *arena = slice->arena;
    Var *at = ir_temporary(arena, "at", &type_long);
    Expr *end =
        ir_binary(arena, OP_ADD, ir_var(arena, at), ir_long(arena, access->expr->type->size));

    PUSH(arena, measure->addresses, at);
    ir_append(arena, block, ir_decl(arena, at, NULL));
    ir_append(arena, block, ir_set(arena, at, address));
    FOR_EACH (hull, measure->hulls)
        if (hull.array == access->array) {
            ir_append(arena, block,
                      ir_set(arena, hull.low,
                             ir_binary(arena, OP_MIN, ir_var(arena, hull.low), ir_var(arena, at))));
            ir_append(
                arena, block,
                ir_set(arena, hull.high, ir_binary(arena, OP_MAX, ir_var(arena, hull.high), end)));
        }
}

static bool is_hull(const Measure *measure, const Var *var)
{
    FOR_EACH (hull, measure->hulls)
        if (hull.low == var || hull.high == var)
            return true;
    return false;
}

static bool is_linear(const Measure *measure, Stmt *loop, const ScalarList *scalars)
{
    Arena *arena = measure->slice.arena;
    StmtList stmts = ir_stmts_in(arena, loop);

    FOR_EACH (stmt, stmts) {
        const Var *var = ir_scalar_target(stmt);
        const Scalar *scalar = scalars_find(scalars, var);
        if (stmt != loop && stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECL && !var)
            return false;
        if (scalar && !is_hull(measure, var) && scalar->role != SCALAR_PRIVATE &&
            (scalar->role != SCALAR_INDUCTION ||
             (scalar->wraps && var->type->size < type_long.size)))
            return false;
        if (vars_contain(&measure->addresses, var) &&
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
    ir_append(arena, block, ir_decl(arena, var, *bound));
    *bound = ir_var(arena, var);
}

static bool skip_middle(const Measure *measure, Stmt *block, Stmt *loop)
{
    Arena *arena = measure->slice.arena;
    load_bound_once(arena, block, loop);
    ScalarList scalars = scalars_classify(arena, loop);
    Count count = induction_count(arena, loop, &scalars);
    if (!count.trips || !is_linear(measure, loop, &scalars))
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

static void report_hulls(const Measure *measure, Stmt *block, Stmt *loop)
{
    Arena *arena = measure->slice.arena;
    FOR_EACH (hull, measure->hulls) {
        Expr *bytes = ir_binary(arena, OP_SUB, ir_var(arena, hull.high), ir_var(arena, hull.low));
        Stmt *piece = RUNTIME_STMT(arena, "parcc_bytes", ir_var(arena, measure->sink),
                                   ir_cast(arena, &type_void_pointer, ir_var(arena, hull.low)),
                                   calls_mode(arena, PARCC_READ | PARCC_WRITE), bytes);
        ir_append(arena, loop->other, ir_if(arena, ir_var(arena, hull.high), piece, NULL));
        ir_append(arena, block, ir_decl(arena, hull.low, ir_long(arena, INT64_MAX)));
        ir_append(arena, block, ir_decl(arena, hull.high, ir_long(arena, 0)));
        ir_append(arena, loop->other, ir_set(arena, hull.low, ir_long(arena, INT64_MAX)));
        ir_append(arena, loop->other, ir_set(arena, hull.high, ir_long(arena, 0)));
    }
}

static void visit_loop(Slice *slice, Stmt *block, const Stmt *original, Stmt *copy)
{
    Measure *measure = (Measure *)slice;
    if (original == slice->split->loop->stmt)
        report_hulls(measure, block, copy);
    else if (!skip_middle(measure, block, copy))
        measure->depth = MAX(measure->depth, table_loop(slice->split->table, original)->depth);
}

static Stmt *slice_nest(Measure *measure, const Split *split, ArrayList arrays, Var *sink)
{
    Arena *arena = split->table->arena;
    *measure = (Measure){.slice = {.split = split,
                                   .arena = arena,
                                   .arrays = arrays,
                                   .report = widen,
                                   .visit_loop = visit_loop},
                         .sink = sink};
    FOR_EACH (array, arrays)
        PUSH(arena, measure->hulls,
             (Hull){array, ir_temporary(arena, "low", &type_long),
                    ir_temporary(arena, "high", &type_long)});
    slice_of(&measure->slice, split->table->nest->body);
    /* Loops look endless until their counters are known to be needed, so only this pass counts. */
    measure->depth = 0;
    return slice_of(&measure->slice, split->table->nest->body);
}

bool ranges_are_measurable(const Split *split, ArrayList arrays)
{
    Table *table = split->table;
    Measure measure;
    int depth = 0;

    if (split->loop->parent || split->loop->stmt != table->nest->loop)
        return false;
    slice_nest(&measure, split, arrays,
               ir_temporary(table->arena, "footprint", &type_void_pointer));
    /* The guard has yet to rule out overlap, so it may read only what the loop is sure to. */
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses)
            if (slice_evaluates(&measure.slice, access)
                    ? !access->exact || (table_has_opaque(access->domain) &&
                                         access->statement->stmt->kind != STMT_LOOP)
                    : arrays_contain(&arrays, array) &&
                          !loop_contains(split->loop, access->statement->loop))
                return false;
    FOR_EACH (expr, measure.slice.evaluated)
        if (ir_calls(expr, BUILTIN_MATH))
            return false;
    FOR_EACH (loop, table->loops)
        depth = MAX(depth, loop->depth);
    return measure.depth < depth && slice_is_faithful(&measure.slice);
}

void ranges_apply(const Split *split, Region *region)
{
    Measure measure;
    region->measure = slice_nest(&measure, split, split->measured, region->sink);
    FOR_EACH (array, split->measured)
        array->measured = true;
}
