/* On one node a region of its own serves each inner loop just as well, and knows more: a pointer
 * that the outer loop swaps is an invariant there. So the enclosing region replaces them only if it
 * is made of the same plain loops. Any other is for jobs that span nodes, where moving data is what
 * costs. If it regroups sums it runs on one node too, as their result must not depend on that. */
#include "Transform/enclose.h"

#include "IR/query.h"
#include "Partition/touch.h"
#include "Partition/work.h"
#include "Transform/assemble.h"
#include "Transform/rename.h"

/* Loops with less than this share of the work may stay on rank 0. */
#define LIGHT_SHARE 0.02
/* So may those with less than this, if they cut across the rows that the others share out. */
#define MINOR_SHARE 0.25

/* The cost model has no say over a region that regroups, so its steps must be this long. */
enum { REGROUPED_GRAIN = 16384 };

typedef struct Enclosure {
    Table *table;
    Enclosing given;
    double work; /* of one iteration */
    SplitList splits;
    VEC(Symbol *) even; /* the counters of those whose iterations cost the same */
    bool is_plain;
} Enclosure;

static const Verdict *verdict_of(const Enclosure *enclosure, const Loop *loop)
{
    return g_hash_table_lookup(enclosure->given.verdicts, loop->stmt->source);
}

static double share_of(const Enclosure *enclosure, const Loop *loop)
{
    return work_guess(work_of(enclosure->table, loop->stmt, NULL, 0)) / enclosure->work;
}

static bool plan_inside(Enclosure *enclosure, const Loop *outer);

/* A loop of a few iterations may hold one that has many. */
static bool splits_further_in(Enclosure *enclosure, const Split *split)
{
    size_t before = enclosure->splits.count;
    if (split->weak && table_constant_trips(enclosure->table, split->loop) >= 0 &&
        split->replay.units.count == 0 && plan_inside(enclosure, split->loop) &&
        enclosure->splits.count > before)
        return true;
    enclosure->splits.count = before;
    return false;
}

static bool split_again(Enclosure *enclosure, Loop *loop, const Verdict *alone)
{
    Split split;
    if (!split_plan(enclosure->table, loop, enclosure->given.licence, &split, &(Refusal){0}) ||
        !g_str_has_suffix(alone->summary, split.summary))
        return false;
    enclosure->is_plain &= !split.weak && !alone->reordered;
    if (!splits_further_in(enclosure, &split))
        PUSH(enclosure->table->arena, enclosure->splits, split);
    if (!alone->uneven)
        PUSH(enclosure->table->arena, enclosure->even, loop->counter);
    return true;
}

static bool plan_inside(Enclosure *enclosure, const Loop *outer)
{
    Table *table = enclosure->table;
    FOR_EACH (loop, table->loops) {
        if (loop->parent != outer)
            continue;
        const Verdict *alone = verdict_of(enclosure, loop);
        bool planned =
            alone && (alone->outcome == OUTCOME_SPLIT ? split_again(enclosure, loop, alone)
                                                      : plan_inside(enclosure, loop));
        if (!planned && share_of(enclosure, loop) > LIGHT_SHARE)
            return false;
        enclosure->is_plain &=
            planned && loop->stmt->source->function == table->nest->loop->source->function &&
            (alone->outcome != OUTCOME_SEQUENTIAL || alone->refusal.reason == REASON_SMALL);
    }
    return true;
}

/* Whether all iterations write the same row of a matrix, as in exchanging two. */
static bool runs_along_row(const Table *table, const Loop *loop)
{
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses)
            if (access->is_write && loop_contains(loop, access->statement->loop) &&
                touch_stays_in_row(access, loop))
                return true;
    return false;
}

/* Two rows had better come to rank 0 than be spread over all nodes. */
static void keep_rows_whole(Enclosure *enclosure)
{
    SplitList all = enclosure->splits;
    enclosure->splits = (SplitList){0};
    FOR_EACH (split, all)
        if (share_of(enclosure, split.loop) > MINOR_SHARE ||
            !runs_along_row(enclosure->table, split.loop))
            PUSH(enclosure->table->arena, enclosure->splits, split);
}

/* A region that must run had better be sure to pay. */
static bool may_be_required(const Enclosure *enclosure)
{
    FOR_EACH (split, enclosure->splits)
        if (split.weak)
            return false;
    return true;
}

static bool has_swapped_pointers(const Table *table)
{
    FOR_EACH (loop, table->loops)
        FOR_EACH (scalar, loop->scalars)
            if (scalar.cycle.count > 0 && scalar.var->type->kind == TYPE_POINTER)
                return true;
    return false;
}

/* What the outer loop leaves unknown, such as when it stops, is the same for all of a step. */
static void inherit_evenness(const Enclosure *enclosure, Region *region)
{
    StmtList stmts = ir_stmts_in(enclosure->table->arena, region->body);
    FOR_EACH (stmt, stmts)
        FOR_EACH (counter, enclosure->even)
            if (stmt->kind == STMT_SPLIT && stmt->step->counter == counter)
                stmt->step->uneven = false;
}

/* Such totals are gathered on rank 0 in any case. */
static bool is_histogram(const Array *array)
{
    FOR_EACH (access, array->accesses)
        if (access->is_write && !access->exact &&
            scalars_update_op(access->statement->stmt) != OP_NONE)
            return true;
    return false;
}

bool enclose_moves_much(const Table *table)
{
    FOR_EACH (statement, table->statements)
        FOR_EACH (access, statement->accesses)
            if (statement->stmt->kind == STMT_EXPR && normal_moves_much(statement->stmt->expr) &&
                statement->loop && !statement->loop->parent && !is_histogram(access->array))
                return true;
    return false;
}

static bool has_isl_failed(const Table *table)
{
    return isl_ctx_last_error(table->isl) != isl_error_none;
}

static Region *enclose_table(Table *table, Enclosing given)
{
    Arena *arena = table->arena;
    Loop *loop = table_loop(table, table->nest->loop);
    Enclosure enclosure = {.table = table,
                           .given = given,
                           .work = work_guess(work_of(table, loop->stmt->body, NULL, 0)),
                           .is_plain = !table->nest->in_order && !table->original &&
                                       !has_swapped_pointers(table)};

    if (!plan_inside(&enclosure, loop) || (given.regroups && !may_be_required(&enclosure)))
        return NULL;
    if (!enclosure.is_plain && !given.regroups)
        keep_rows_whole(&enclosure);
    if (!assemble_is_possible(table, enclosure.splits) || has_isl_failed(table))
        return NULL;
    Region *region = assemble_splits(table, enclosure.splits);
    if (has_isl_failed(table))
        return NULL;
    inherit_evenness(&enclosure, region);
    region->across_nodes = !enclosure.is_plain && !given.regroups;
    if (given.regroups)
        PUSH(arena, table->conditions,
             ir_binary(arena, OP_GE, ir_speculative(arena, region->grain),
                       ir_long(arena, REGROUPED_GRAIN)));
    return region;
}

Region *enclose_nest(Table *table, Enclosing enclosing)
{
    Table *revised =
        table_loop(table, table->nest->loop) ? rename_searches(table, enclosing.licence) : NULL;
    Region *region = revised ? enclose_table(revised, enclosing) : NULL;
    if (!region && revised != table)
        table_free(revised);
    return region;
}
