/* Later passes reorder accesses to different arrays freely. That is harmless if each element
 * belongs to one pass through the innermost loop, whose only store comes last and is to that
 * element. */
#include "Transform/in_place.h"

#include "Dependence/dependence.h"
#include "IR/query.h"

#include <isl/id.h>

/* The nest's one store, if it ends its loop and never meets an element twice. */
static const Access *sole_store(Table *table)
{
    Access *store = NULL;
    FOR_EACH (statement, table->statements)
        FOR_EACH (access, statement->accesses) {
            if (access->is_write && store)
                return NULL;
            store = access->is_write ? access : store;
        }
    const Loop *loop = store ? store->statement->loop : NULL;
    if (!loop || !store->exact || !store->array->base || store->array->accesses.count > 1 ||
        table_has_opaque(store->domain))
        return NULL;
    const Stmt *last = loop->stmt->body;
    while (last->list.count > 0)
        last = last->list.at[last->list.count - 1];
    if (last != store->statement->stmt)
        return NULL;
    for (; loop; loop = loop->parent)
        if (dependence_is_carried(loop, store, store))
            return NULL;
    return store;
}

static bool is_read_alike(const Array *array, const Access *store)
{
    const Array *result = store->array;
    if (array->written || !array->base || array->size != result->size ||
        array->strides.count != result->strides.count)
        return false;
    for (size_t d = 0; d < array->strides.count; d++)
        if (!ir_equal(array->strides.at[d], result->strides.at[d]))
            return false;
    FOR_EACH (access, array->accesses) {
        isl_set *elements =
            isl_set_set_tuple_id(isl_set_copy(access->elements), isl_id_copy(result->id));
        bool is_same =
            access->statement->loop == store->statement->loop &&
            !ir_encloses(access->statement->loop->stmt->other, access->statement->stmt) &&
            isl_set_is_subset(elements, store->elements) == isl_bool_true;
        isl_set_free(elements);
        if (!is_same)
            return false;
    }
    return true;
}

void in_place_allow(const Split *split)
{
    Table *table = split->table;
    bool is_plain = split->loop->stmt == table->nest->loop && !table->original &&
                    !table->has_effects && split->replay.units.count == 0;
    const Access *store = is_plain ? sole_store(table) : NULL;

    FOR_EACH (array, table->arrays)
        if (store && is_read_alike(array, store) && !(array->var && store->array->var))
            array->result = store->array;
}
