/* Chooses a remedy for each dependence that a loop carries. */
#include "Transform/split.h"

#include "Dependence/dependence.h"
#include "IR/print.h"
#include "IR/query.h"
#include "Partition/work.h"
#include "Transform/copies.h"
#include "Transform/inspector.h"
#include "Transform/ranges.h"
#include "Transform/rehearsal.h"
#include "Transform/replay.h"

#include <isl/space.h>

enum { LITTLE_WORK = 1000 };

/* Rank 0's share of the work, below which replay is sure to pay, and above which it cannot. */
#define SMALL_SHARE 0.2
#define LARGE_SHARE 0.5

typedef struct Planner {
    Split *split;
    Arena *arena;
    const Licence *licence;
    const Pragma *pragma; /* if the user asserts that the loop is parallel */
    bool prints;
    VarList carried;
    Refusal *refusal;
} Planner;

bool arrays_contain(const ArrayList *arrays, const Array *array)
{
    FOR_EACH (member, *arrays)
        if (member == array)
            return true;
    return false;
}

bool accesses_contain(const AccessList *accesses, const Access *access)
{
    FOR_EACH (member, *accesses)
        if (member == access)
            return true;
    return false;
}

const Copy *split_copy_of(const Split *split, const Array *array)
{
    FOR_EACH (copy, split->copies)
        if (copy.array == array && !arrays_contain(&split->replay.arrays, array))
            return copy_at;
    return NULL;
}

/* The share of the work in loops directly inside that split well; if `array` is given, in just
 * those that use it. */
static double share_inside(const Planner *planner, const Array *array)
{
    Table *table = planner->split->table;
    Loop *loop = planner->split->loop;
    double inside = 0;

    FOR_EACH (inner, table->loops) {
        Split split;
        if (inner->parent == loop &&
            (!array || dependence_accesses(planner->arena, inner, array).count > 0) &&
            split_plan(table, inner, planner->licence, &split, &(Refusal){0}) && !split.weak)
            inside += work_guess(work_of(table, inner->stmt, NULL, 0));
    }
    return inside / work_guess(work_of(table, loop->stmt->body, NULL, 0));
}

static bool splits_better_inside(const Planner *planner)
{
    return share_inside(planner, NULL) > LARGE_SHARE;
}

static bool check_shape(const Planner *planner)
{
    Arena *arena = planner->arena;
    Table *table = planner->split->table;
    const Loop *loop = planner->split->loop;
    Stmt *stmt = loop->stmt, *exit = ir_early_exit(arena, stmt);

    if (exit)
        return refuse(planner->refusal, REASON_EARLY_EXIT, exit->location,
                      exit->kind == STMT_BREAK ? "a break" : "a jump");
    if (!loop->end)
        return refuse(planner->refusal, REASON_UNCOUNTED, stmt->location,
                      stmt->expr ? print_brief(arena, stmt->expr) : "for (;;)");
    int64_t trips = table_constant_trips(table, loop);
    Expr *work = work_of(table, stmt, NULL, 0);
    if (trips >= 0 && (trips < 2 || (trips <= FEW_TRIPS && work->kind == EXPR_INT &&
                                     work->integer < LITTLE_WORK)))
        return refuse(planner->refusal, REASON_SMALL, stmt->location,
                      arena_printf(arena, "%ld", trips));
    planner->split->weak = trips >= 0 && trips <= FEW_TRIPS;
    if (planner->split->weak && splits_better_inside(planner))
        return refuse(planner->refusal, REASON_SHORT, stmt->location,
                      arena_printf(arena, "%ld", trips));
    return true;
}

/* Pragmas name the user's variables, of which the nest may have copies. */
static bool is_named(const VarList *clause, const Var *var)
{
    FOR_EACH (named, *clause)
        if (var && var->spelling && named->spelling && g_str_equal(named->spelling, var->spelling))
            return true;
    return false;
}

/* Whether `op` on a `type` gives the same result in any grouping, or is licensed not to. */
static bool may_regroup(Planner *planner, const Var *var, const Type *type, Op op)
{
    if (type_is_integer(type) || op == OP_MIN || op == OP_MAX)
        return true;
    if (planner->licence->reassociate ||
        (planner->pragma && is_named(&planner->pragma->reductions, var))) {
        planner->split->regroups = true;
        return true;
    }
    planner->split->hint = "-fassociative-math";
    return false;
}

static bool may_fault(const Planner *planner, Expr *value)
{
    ExprList parts = ir_subexprs(planner->arena, value);
    FOR_EACH (part, parts)
        if (ir_calls(part, BUILTIN_NONE) ||
            (ir_calls(part, BUILTIN_MATH) && !planner->licence->reorder_errno) ||
            (part->type->kind == TYPE_FLOAT && part->arity > 0 && !ir_is_memory(part) &&
             !planner->licence->speculate_fenv) ||
            (part->kind == EXPR_INDEX && ir_loads(part->arg[1])) ||
            ((part->op == OP_DIV || part->op == OP_REM) && part->type->kind != TYPE_FLOAT &&
             part->arg[1]->kind != EXPR_INT))
            return true;
    return false;
}

/* A chunk updates an extremum, and so its followers, where the original loop would not. */
static bool has_risky_follower(const Planner *planner, const Var *extremum)
{
    const Loop *loop = planner->split->loop;
    StmtList stmts = ir_stmts_in(planner->arena, loop->stmt);
    FOR_EACH (stmt, stmts) {
        const Scalar *scalar = scalars_find(&loop->scalars, ir_scalar_target(stmt));
        if (scalar && scalar->leader == extremum && may_fault(planner, stmt->expr))
            return true;
    }
    return false;
}

static void plan_scalars(Planner *planner)
{
    const Pragma *pragma = planner->pragma;
    FOR_EACH (scalar, planner->split->loop->scalars) {
        bool is_private = pragma && (is_named(&pragma->privates, scalar.var) ||
                                     is_named(&pragma->last_privates, scalar.var));
        if (scalar.role == SCALAR_CARRIED && is_private)
            scalar_at->role = SCALAR_PRIVATE;
        else if (scalar.role == SCALAR_CARRIED ||
                 (scalar.role == SCALAR_EXTREMUM && has_risky_follower(planner, scalar.var)) ||
                 (scalar.role == SCALAR_REDUCTION &&
                  !may_regroup(planner, scalar.var, scalar.var->type, scalar.op)))
            PUSH(planner->arena, planner->carried, scalar.var);
    }
}

static bool plan_copy(Planner *planner, Array *array)
{
    Split *split = planner->split;
    const Var *name = copies_variable(split, array);
    Copy copy = {.array = array};
    const Type *element;

    if (!name)
        return false;
    copy.op = copies_update_op(split, array, &element);
    if (copy.op != OP_NONE) {
        copy.kind = COPY_PARTIAL;
        if (array->is_local || !may_regroup(planner, name, element, copy.op))
            return false;
    } else if (!copies_plan_private(
                   split, planner->pragma && is_named(&planner->pragma->privates, name), &copy)) {
        return false;
    }
    PUSH(planner->arena, split->copies, copy);
    return true;
}

bool split_is_affine(const Split *split, const Array *array)
{
    AccessList accesses = dependence_accesses(split->table->arena, split->loop, array);
    FOR_EACH (access, accesses)
        if (!access->exact || table_has_opaque(access->domain))
            return false;
    return true;
}

/* Returns the dependences that no copy breaks. */
static __isl_give isl_map *plan_arrays(Planner *planner)
{
    Split *split = planner->split;
    isl_map *remaining = isl_map_empty(isl_space_alloc(split->table->isl, 0, 1, 1));

    FOR_EACH (array, split->table->arrays) {
        isl_map *carried = dependence_carried(split->table, split->loop, array);
        bool conflicts = dependence_exists(carried);
        /* An update that the pragma does not list as a reduction is asserted not to collide. */
        bool is_doubtful = conflicts && planner->pragma && !split_is_affine(split, array);
        const Var *name = is_doubtful ? copies_variable(split, array) : NULL;
        const Type *element;
        if (is_doubtful && !is_named(&planner->pragma->reductions, name) &&
            (!name || copies_update_op(split, array, &element) != OP_NONE ||
             !plan_copy(planner, array))) {
            split->asserted = true;
        } else if (conflicts && !split_copy_of(split, array) && !plan_copy(planner, array)) {
            PUSH(planner->arena, split->conflicting, array);
            remaining = isl_map_union(remaining, isl_map_copy(carried));
        }
        isl_map_free(carried);
    }
    return isl_map_coalesce(remaining);
}

/* Groups interleave, so their chunks cannot hand results back in order. */
static bool may_form_groups(const Planner *planner)
{
    const Split *split = planner->split;
    FOR_EACH (scalar, split->loop->scalars)
        if (scalar.role != SCALAR_INDUCTION &&
            (scalar.role != SCALAR_PRIVATE || vars_contain(&split->live, scalar.var)))
            return false;
    FOR_EACH (copy, split->copies)
        if (copy.kind != COPY_DECLARED)
            return false;
    return !planner->prints && (planner->licence->reorder_errno ||
                                !ir_may_set_errno(planner->arena, split->loop->stmt));
}

static bool refuse_conflict(const Planner *planner)
{
    Split *split = planner->split;
    if (split->conflicting.count == 0 && planner->carried.count == 0)
        return refuse(planner->refusal, REASON_ORDERED, split->loop->stmt->location, "the output");
    if (split->conflicting.count == 0) {
        const Var *var = planner->carried.at[0];
        Location location = split->loop->stmt->location;
        StmtList stmts = ir_stmts_in(planner->arena, split->loop->stmt);
        FOR_EACH (stmt, stmts)
            if (ir_scalar_target(stmt) == var && stmt->location.file)
                location = stmt->location;
        bool is_sum = scalars_find(&split->loop->scalars, var)->role == SCALAR_REDUCTION;
        return refuse(planner->refusal, is_sum ? REASON_ORDERED : REASON_SCALAR, location,
                      is_sum ? arena_printf(planner->arena, "'%s'", var->name) : var->name);
    }
    EdgeList edges =
        dependence_edges(split->table, split->loop, split->conflicting.at[0], false, 1);
    if (edges.count == 0)
        return refuse(planner->refusal, REASON_LIMIT, split->loop->stmt->location,
                      "analysis effort");
    Edge edge = edges.at[0];
    const char *distance = g_str_equal(edge.distance, "*")
                               ? ""
                               : arena_printf(planner->arena, " at distance %s", edge.distance);
    refuse(planner->refusal, REASON_DEPENDENCE, edge.source_location,
           arena_printf(planner->arena, "%s dependence from '%s' to '%s'%s", edge.kind, edge.source,
                        edge.sink, distance));
    planner->refusal->related = edge.sink_location;
    return false;
}

/* Whether a condition takes two invariants to be equal, like the two sides of a double buffer. */
static bool is_coincidence(const Expr *condition)
{
    if (condition->op == OP_LOGICAL_OR)
        return is_coincidence(condition->arg[0]) && is_coincidence(condition->arg[1]);
    if (condition->op == OP_LOGICAL_AND)
        return is_coincidence(condition->arg[0]) || is_coincidence(condition->arg[1]);
    return condition->op == OP_EQ;
}

static bool plan_groups(Planner *planner, __isl_keep isl_map *remaining)
{
    Split *split = planner->split;
    Expr *escape = NULL;
    if (may_form_groups(planner))
        split->period = dependence_period(split->table, remaining);
    if (!split->period)
        escape =
            dependence_escape(split->table, split->loop, isl_map_wrap(isl_map_copy(remaining)));
    if (escape)
        PUSH(planner->arena, split->conditions, escape);
    split->weak |=
        split->period || (escape && !(escape->op == OP_NOT && is_coincidence(escape->arg[0])));
    return split->period || escape;
}

/* Sums are worth a region even if only a forced run, or unusually costly terms, would use it. */
static bool only_accumulates(const Planner *planner)
{
    const Replay *replay = &planner->split->replay;
    FOR_EACH (unit, replay->units)
        if (scalars_update_op(unit) == OP_NONE)
            return false;
    FOR_EACH (array, replay->arrays)
        if (split_is_affine(planner->split, array))
            return false;
    return true;
}

/* Whether a look at run time might find no conflict. Not if the affine accesses alone have one, as
 * a time loop's do. */
static bool is_in_doubt(const Planner *planner)
{
    const Split *split = planner->split;
    bool doubtful = split->conflicting.count > 0;

    FOR_EACH (array, split->conflicting) {
        AccessList accesses = dependence_accesses(planner->arena, split->loop, array), affine = {0};
        FOR_EACH (access, accesses)
            if (access->exact && !table_has_opaque(access->domain))
                PUSH(planner->arena, affine, access);
        isl_map *carried = dependence_among(split->table, split->loop, affine);
        doubtful &= !dependence_exists(carried);
        isl_map_free(carried);
    }
    return doubtful;
}

/* In `for each view: for each pixel: image[pixel] += ...` the inner loop needs no log at all. */
static bool accumulates_in_sweeps(const Planner *planner)
{
    FOR_EACH (array, planner->split->replay.arrays)
        if (share_inside(planner, array) > 1 - SMALL_SHARE)
            return true;
    return false;
}

static bool plan_order(Planner *planner)
{
    Split *split = planner->split;
    bool doubtful = is_in_doubt(planner);

    bool replays = replay_plan(split, planner->licence, planner->carried, split->conflicting) &&
                   !accumulates_in_sweeps(planner);
    double share = work_guess(replay_work(split, split->loop->stmt)) /
                   work_guess(work_of(split->table, split->loop->stmt, NULL, 0));
    if (replays && share < SMALL_SHARE)
        return true;
    split->weak = true;
    if (doubtful && ranges_are_measurable(split, split->conflicting)) {
        split->replay = (Replay){0};
        split->measured = split->conflicting;
        split->conflicting = (ArrayList){0};
        return (planner->carried.count == 0 && !planner->prints) || plan_order(planner);
    }
    if (rehearsal_is_promising(split) && !splits_better_inside(planner) && rehearsal_plan(split)) {
        split->replay = (Replay){0};
        return (planner->carried.count == 0 && !planner->prints) ||
               (plan_order(planner) &&
                (split->replay.arrays.count == 0 || refuse_conflict(planner)));
    }
    /* Inspecting a time loop would take longer than running it, to find one group. */
    if (doubtful && may_form_groups(planner) && !splits_better_inside(planner) &&
        inspector_is_possible(split, split->conflicting)) {
        split->replay = (Replay){0};
        split->inspected = split->conflicting;
        return true;
    }
    return (replays && (share < LARGE_SHARE || only_accumulates(planner))) ||
           refuse_conflict(planner);
}

static bool plan(Planner *planner)
{
    Split *split = planner->split;
    plan_scalars(planner);
    isl_map *remaining = plan_arrays(planner);
    bool settled = split->conflicting.count == 0 || plan_groups(planner, remaining);

    isl_map_free(remaining);

    if (settled)
        split->conflicting.count = 0;
    if (planner->pragma && !settled) {
        refuse_conflict(planner);
        split->warning = arena_printf(planner->arena, "the pragma is false, and is ignored: %s",
                                      planner->refusal->culprit);
        return false;
    }
    return (settled && planner->carried.count == 0 && !planner->prints) || plan_order(planner);
}

bool split_plan(Table *table, Loop *loop, const Licence *licence, Split *split, Refusal *refusal)
{
    const Pragma *pragma = loop->stmt->source ? &loop->stmt->source->pragma : NULL;
    Planner planner = {.split = split,
                       .arena = table->arena,
                       .licence = licence,
                       .refusal = refusal,
                       .prints = ir_has_call(table->arena, loop->stmt, BUILTIN_PRINT),
                       .pragma = pragma && pragma->kind == PRAGMA_PARALLEL ? pragma : NULL};

    *split = (Split){.table = table, .loop = loop};
    if (pragma && pragma->kind == PRAGMA_SERIAL)
        return refuse(refusal, REASON_PRAGMA, loop->stmt->location, "a pragma");
    split->live = table_live_after(table, loop);
    if (!check_shape(&planner) || !plan(&planner)) {
        split->replay = (Replay){0};
        return false;
    }
    split_summarize(split);
    return true;
}

bool split_copies_rows_inside(const Split *split, const Licence *licence)
{
    Table *table = split->table;
    FOR_EACH (array, table->arrays)
        FOR_EACH (loop, table->loops) {
            Split trial;
            if (array->table && array->written && loop->parent == split->loop &&
                arrays_contain(&split->conflicting, array) &&
                split_plan(table, loop, licence, &trial, &(Refusal){0}) && !trial.weak &&
                split_copy_of(&trial, array))
                return true;
        }
    return false;
}

/* The same sum, a row at a time, would only slow the original down. */
bool split_is_sure(const Split *split)
{
    int64_t trips = table_constant_trips(split->table, split->loop);
    if (!split->replay.sum)
        return !split->weak && split->replay.units.count == 0;
    return (trips < 0 || trips > FEW_TRIPS) && !split->speculates &&
           split->conditions.count + split->measured.count == 0;
}
