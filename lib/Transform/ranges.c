/* The guard makes the hull of each iteration a piece of the footprint. */
#include "Transform/ranges.h"

#include "IR/query.h"
#include "Transform/hulls.h"

bool ranges_are_measurable(const Split *split, ArrayList arrays)
{
    Table *table = split->table;
    Survey survey;
    int depth = 0;

    if (split->loop->parent || split->loop->stmt != table->nest->loop)
        return false;
    hulls_survey(&survey, split, arrays, NULL);
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses)
            if (slice_evaluates(&survey.slice, access)
                    ? !hulls_may_load(access)
                    : arrays_contain(&arrays, array) &&
                          !loop_contains(split->loop, access->statement->loop))
                return false;
    FOR_EACH (expr, survey.slice.evaluated)
        if (ir_calls(expr, BUILTIN_MATH))
            return false;
    FOR_EACH (loop, table->loops)
        depth = MAX(depth, loop->depth);
    return survey.depth < depth && survey.slice.moves && slice_is_faithful(&survey.slice);
}

void ranges_apply(const Split *split, Region *region)
{
    Survey survey;
    hulls_survey(&survey, split, split->measured, NULL);
    FOR_EACH (hull, survey.hulls)
        hulls_describe(split->table->arena, survey.loop->other, hull, region->sink);
    hulls_clear(&survey, survey.loop->other);
    region->measure = ir_block(split->table->arena);
    hulls_declare(&survey, region->measure);
    ir_append(split->table->arena, region->measure, survey.code);
    FOR_EACH (array, split->measured)
        array->measured = true;
}
