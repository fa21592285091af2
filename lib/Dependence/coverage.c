/* Array data flow by summaries, after Tu and Padua. For a piece of code, `exposed` holds the
 * elements that it may read before writing them, and `written` those that it surely writes:
 *
 *     A; B        exposed = exposed(A) + (exposed(B) - written(A))
 *     for t: B    exposed = some t: exposed(B, t) - (some t' < t: written(B, t'))
 *
 * Conditions need no rule, as the sets have them as constraints. When an opaque symbol goes out of
 * scope, an element is exposed if it is for some value, and written if it is for every value. */
#include "Dependence/coverage.h"

#include "Dependence/dependence.h"
#include "Dependence/symbols.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

typedef struct Summary {
    isl_set *exposed, *written;
} Summary;

typedef struct Analysis {
    Table *table;
    AccessList accesses; /* in source order */
    size_t next;
    isl_space *space;
} Analysis;

static __isl_give isl_set *everything(const Analysis *analysis, __isl_take isl_set *where)
{
    return isl_set_intersect_params(isl_set_universe(isl_space_copy(analysis->space)), where);
}

/* The elements that an iteration writes whatever its opaque symbols are. */
static __isl_give isl_set *surely(const Analysis *analysis, const Loop *loop,
                                  __isl_take isl_set *written)
{
    isl_set *all = everything(analysis, isl_set_copy(loop->domain));
    isl_set *missed = isl_set_subtract(isl_set_copy(all), written);
    return isl_set_coalesce(isl_set_subtract(table_project(all, loop, loop->counter),
                                             table_project(missed, loop, loop->counter)));
}

/* From what iteration t writes, what the iterations before t do. */
static __isl_give isl_set *before(const Analysis *analysis, const Loop *loop,
                                  __isl_take isl_set *written)
{
    isl_set *now = isl_set_from_pw_aff(symbol_affine(loop->counter));
    isl_set *earlier =
        isl_set_apply(now, isl_map_lex_gt(isl_space_set_alloc(analysis->table->isl, 0, 1)));
    int position = isl_set_find_dim_by_id(written, isl_dim_param, loop->counter->id);
    isl_map *by_iteration = isl_map_from_range(written);

    by_iteration = isl_map_move_dims(by_iteration, isl_dim_in, 0, isl_dim_param, position, 1);
    return isl_set_apply(earlier, by_iteration);
}

static Summary summarize_iteration(Analysis *analysis, const Loop *loop);

/* The elements that are ever touched, and whose first subscript is in [from, to) + shift. */
static __isl_give isl_set *between(const Analysis *analysis, __isl_keep isl_set *domain, Expr *from,
                                   Expr *to, int shift)
{
    Affine affine = {.table = analysis->table, .domain = domain, .cautious = true};
    isl_ctx *isl = analysis->table->isl;
    isl_space *line = isl_space_set_alloc(isl, 0, 1);
    isl_pw_aff *ends[2] = {affine_value(&affine, from), affine_value(&affine, to)};
    isl_set *sides[2];

    for (int i = 0; i < 2; i++)
        sides[i] = isl_set_from_pw_aff(
            isl_pw_aff_add_constant_val(ends[i], isl_val_int_from_si(isl, shift)));
    isl_set *range = isl_set_apply(sides[0], isl_map_lex_le(isl_space_copy(line)));
    range = isl_set_intersect(range, isl_set_apply(sides[1], isl_map_lex_gt(line)));
    range = isl_set_add_dims(range, isl_dim_set, isl_space_dim(analysis->space, isl_dim_set) - 1);
    range = isl_set_set_tuple_id(range, isl_space_get_tuple_id(analysis->space, isl_dim_set));
    isl_set *ever = isl_set_empty(isl_space_copy(analysis->space));
    FOR_EACH (access, analysis->accesses)
        ever = isl_set_union(ever, table_project(isl_set_copy(access->elements), NULL, NULL));
    return isl_set_intersect_params(isl_set_intersect(range, isl_set_coalesce(ever)),
                                    isl_set_copy(domain));
}

/* A list or stack, `a[n++] = x`, has every element from the first n to the current n written. That
 * is proved by induction, and then added to `filled` for the top of an iteration and for the exit.
 */
static void find_fillings(const Analysis *analysis, const Loop *loop, __isl_keep isl_set *written,
                          isl_set *filled[2])
{
    FOR_EACH (count, loop->recurrences)
        for (int shift = 0; shift < 2; shift++) {
            isl_set *known = between(analysis, loop->domain, count.start, count.top, shift);
            isl_set *needed = between(analysis, loop->domain, count.start, count.next, shift);
            known = isl_set_union(known, isl_set_copy(written));
            if (isl_set_is_subset(needed, known) == isl_bool_true) {
                filled[0] = isl_set_union(
                    filled[0], between(analysis, loop->entry, count.start, count.top, shift));
                filled[1] = isl_set_union(
                    filled[1], between(analysis, loop->entry, count.start, count.exit, shift));
            }
            isl_set_free(known);
            isl_set_free(needed);
        }
}

static Summary summarize_loop(Analysis *analysis, const Loop *loop)
{
    Summary body = summarize_iteration(analysis, loop);
    isl_set *filled[2] = {isl_set_empty(isl_space_copy(analysis->space)),
                          isl_set_empty(isl_space_copy(analysis->space))};

    find_fillings(analysis, loop, body.written, filled);
    body.written = surely(analysis, loop, body.written);
    isl_set *exposed = isl_set_subtract(isl_set_subtract(body.exposed, filled[0]),
                                        before(analysis, loop, isl_set_copy(body.written)));
    isl_set *written = isl_set_union(table_project(body.written, loop, NULL), filled[1]);

    /* Anything may be claimed for trip counts that cannot occur. */
    if (loop->trips)
        written = isl_set_union(
            written, everything(analysis, isl_set_subtract(isl_set_copy(loop->entry),
                                                           isl_set_copy(loop->trips->range))));
    return (Summary){table_project(exposed, loop, NULL), written};
}

static Summary summarize_access(const Analysis *analysis, const Access *access)
{
    isl_set *nothing = isl_set_empty(isl_space_copy(analysis->space));
    /* A bit-field store keeps the other bits, so it counts as a read. */
    return access->is_write && !access->partial
               ? (Summary){nothing, isl_set_copy(access->elements)}
               : (Summary){isl_set_copy(access->elements), nothing};
}

static Summary summarize_iteration(Analysis *analysis, const Loop *loop)
{
    Summary total = {isl_set_empty(isl_space_copy(analysis->space)),
                     isl_set_empty(isl_space_copy(analysis->space))};

    while (analysis->next < analysis->accesses.count) {
        const Access *access = analysis->accesses.at[analysis->next];
        const Loop *child = access->statement->loop;
        if (!loop_contains(loop, child))
            break;
        while (child != loop && child->parent != loop)
            child = child->parent;
        analysis->next += child == loop;
        Summary part =
            child == loop ? summarize_access(analysis, access) : summarize_loop(analysis, child);
        total.exposed = isl_set_union(total.exposed,
                                      isl_set_subtract(part.exposed, isl_set_copy(total.written)));
        total.written = isl_set_coalesce(isl_set_union(total.written, part.written));
    }
    return total;
}

/* The elements that some iteration may write. */
static __isl_give isl_set *ever_written(const Analysis *analysis, const Loop *loop)
{
    isl_set *ever = isl_set_empty(isl_space_copy(analysis->space));
    FOR_EACH (access, analysis->accesses)
        if (access->is_write)
            ever = isl_set_union(ever, table_project(isl_set_copy(access->elements), loop, NULL));
    return isl_set_coalesce(ever);
}

/* The elements that some iteration writes and another may not. */
static __isl_give isl_set *not_overwritten(const Analysis *analysis, const Loop *loop,
                                           __isl_keep isl_set *written)
{
    isl_set *runs = table_project(isl_set_copy(loop->domain), loop, loop->counter);
    return isl_set_subtract(isl_set_intersect_params(ever_written(analysis, loop), runs),
                            surely(analysis, loop, isl_set_copy(written)));
}

static bool can_be_empty(Table *table, const Loop *loop, __isl_take isl_set *set,
                         Coverage *coverage)
{
    bool is_empty = isl_set_is_empty(set) == isl_bool_true;
    Expr *escape = is_empty ? NULL : dependence_escape(table, loop, isl_set_copy(set));
    if (escape)
        PUSH(table->arena, coverage->conditions, escape);
    isl_set_free(set);
    return is_empty || escape;
}

/* Whether no iteration writes an element that is `exposed`. */
static bool find_boundary(const Analysis *analysis, const Loop *loop, __isl_keep isl_set *exposed,
                          Coverage *coverage)
{
    Table *table = analysis->table;
    isl_set *carried = isl_set_intersect(isl_set_copy(exposed), ever_written(analysis, loop));
    if (!can_be_empty(table, loop, carried, coverage))
        return false;
    isl_set *boundary = isl_set_subtract(isl_set_copy(exposed), ever_written(analysis, loop));
    coverage->boundary = table_keep(table, isl_set_coalesce(table_project(boundary, NULL, NULL)));
    return isl_set_is_bounded(coverage->boundary) == isl_bool_true;
}

/* Whether one run of the loop may read what another wrote, with other invariants. It may be a run
 * that fails the guard. */
static bool links_runs(const Analysis *analysis, const Array *array, __isl_keep isl_set *exposed)
{
    bool moves = array->plane != NULL;
    FOR_EACH (stride, array->strides)
        moves |= stride->kind != EXPR_INT;
    isl_set *written = isl_set_project_out_all_params(ever_written(analysis, NULL));
    isl_bool is_apart = moves ? isl_set_is_empty(exposed) : isl_set_is_disjoint(written, exposed);
    isl_set_free(written);
    return is_apart != isl_bool_true || array->confined;
}

/* Most arrays are updated in place, which the first access gives away. */
static bool is_updated_at_once(AccessList accesses)
{
    const Access *first = accesses.at[0];
    if (first->is_write || !first->statement->exact)
        return false;
    FOR_EACH (access, accesses)
        if (access->is_write &&
            isl_set_is_equal(first->elements, access->elements) == isl_bool_true)
            return true;
    return false;
}

/* False if there is no hope; otherwise `finish` must follow. */
static bool analyse(Analysis *analysis, Table *table, const Loop *loop, const Array *array,
                    Summary *summary)
{
    AccessList accesses = dependence_accesses(table->arena, loop, array);
    if (accesses.count == 0 || is_updated_at_once(accesses))
        return false;
    *analysis =
        (Analysis){.table = table,
                   .accesses = accesses,
                   .space = isl_space_drop_all_params(isl_set_get_space(accesses.at[0]->elements))};
    *summary = summarize_iteration(analysis, loop);
    return true;
}

static void finish(Analysis *analysis, Summary summary)
{
    isl_set_free(summary.exposed);
    isl_set_free(summary.written);
    isl_space_free(analysis->space);
}

bool coverage_allows_copies(Table *table, const Loop *loop, const Array *array, Readers readers,
                            Coverage *coverage)
{
    Analysis analysis;
    Summary summary;
    if (!analyse(&analysis, table, loop, array, &summary))
        return false;
    bool covered = can_be_empty(table, loop, isl_set_copy(summary.exposed), coverage) ||
                   find_boundary(&analysis, loop, summary.exposed, coverage);
    coverage->is_live = readers == READERS_ANY || (covered && readers == READERS_LATER_RUNS &&
                                                   links_runs(&analysis, array, summary.exposed));
    if (covered && coverage->is_live)
        covered =
            can_be_empty(table, loop, not_overwritten(&analysis, loop, summary.written), coverage);
    finish(&analysis, summary);
    return covered;
}

bool coverage_is_complete(Table *table, const Loop *loop, const Array *array)
{
    Analysis analysis;
    Summary summary;
    if (!analyse(&analysis, table, loop, array, &summary))
        return false;
    bool is_complete = isl_set_is_empty(summary.exposed) == isl_bool_true;
    finish(&analysis, summary);
    return is_complete;
}
