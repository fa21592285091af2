/* On one node a region of its own serves each inner loop just as well, and knows more: a pointer
 * that the outer loop swaps is an invariant there. So the enclosing region replaces them only if it
 * is made of the same plain loops. Any other is for jobs that span nodes, where moving data is what
 * costs. */
#include "Transform/enclose.h"

#include "IR/query.h"
#include "Partition/step.h"
#include "Partition/work.h"
#include "Transform/assemble.h"

/* Loops with less than this share of the work may stay on rank 0. */
#define LIGHT_SHARE 0.02

typedef struct Enclosure {
    Table *table;
    const Licence *licence;
    GHashTable *verdicts;
    double light;
    SplitList splits;
    VEC(Symbol *) even; /* the counters of those whose iterations cost the same */
    bool is_plain;
} Enclosure;

static bool split_again(Enclosure *enclosure, Loop *loop, const Verdict *alone)
{
    Split split;
    if (alone->reordered ||
        !split_plan(enclosure->table, loop, enclosure->licence, &split, &(Refusal){0}) ||
        !g_str_equal(split.summary, alone->summary))
        return false;
    /* These are decided for each call, or could fail the guard for all the other steps. */
    if (split.regroups || split.inspected.count > 0 || (split.weak && split.conditions.count > 0))
        return false;
    enclosure->is_plain &= !split.weak;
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
        const SourceLoop *source = loop->stmt->source;
        const Verdict *alone = g_hash_table_lookup(enclosure->verdicts, source);
        bool planned =
            alone && (alone->outcome == OUTCOME_SPLIT ? split_again(enclosure, loop, alone)
                                                      : plan_inside(enclosure, loop));
        if (!planned && work_guess(work_of(table, loop->stmt, NULL, 0)) > enclosure->light)
            return false;
        enclosure->is_plain &=
            planned && source->function == table->nest->loop->source->function &&
            (alone->outcome != OUTCOME_SEQUENTIAL || alone->refusal.reason == REASON_SMALL);
    }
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

Region *enclose_loop(Table *table, Loop *loop, const Licence *licence, GHashTable *verdicts)
{
    Enclosure enclosure = {.table = table,
                           .licence = licence,
                           .verdicts = verdicts,
                           .light =
                               LIGHT_SHARE * work_guess(work_of(table, loop->stmt->body, NULL, 0)),
                           .is_plain = !has_swapped_pointers(table)};

    if (!plan_inside(&enclosure, loop) || !assemble_is_possible(table, enclosure.splits) ||
        isl_ctx_last_error(table->isl) != isl_error_none)
        return NULL;
    Region *region = assemble_splits(table, enclosure.splits);
    inherit_evenness(&enclosure, region);
    region->across_nodes = !enclosure.is_plain;
    return region;
}
