/* Index-set splitting. The iterations before the first that depends on another are independent, so
 * the loop is cut there, and again in what remains:
 *
 *     a[i] = a[n-1-i]    at n/2          a[i] = a[k]    at k and k + 1          a[i] = a[0]    at 1
 *
 * Cuts keep the order of iterations, so any are legal: they need only be good guesses. */
#include "Transform/rename/rewrite.h"

#include "Dependence/bounds.h"
#include "Dependence/dependence.h"

#include <isl/space.h>

enum {
    MAX_SIZE = 16,
    MAX_CUTS = 3,
    TRANSFER_COST = 8, /* of fetching an element from another core's cache, in operations */
};

static __isl_give isl_map *all_dependences(const Rewrite *r)
{
    isl_map *all = isl_map_empty(isl_space_alloc(r->table->isl, 0, 1, 1));
    FOR_EACH (array, r->table->arrays)
        if (!split_copy_of(r->split, array))
            all = isl_map_union(all, dependence_carried(r->table, r->loop, array));
    return isl_map_coalesce(all);
}

static Expr *lower_bound(Table *table, __isl_take isl_set *iterations)
{
    isl_basic_set *hull = isl_set_polyhedral_hull(isl_set_remove_divs(iterations));
    Box box = bounds_box(table, hull, false);
    isl_basic_set_free(hull);
    return box.ranges.count ? box.ranges.at[0].first : NULL;
}

/* { t -> t' in dependences : t >= min { t' } } */
static __isl_give isl_map *after_first_sink(__isl_take isl_map *dependences)
{
    isl_set *sinks = isl_map_range(isl_map_copy(dependences));
    isl_map *onwards = isl_map_lex_le(isl_set_get_space(sinks));
    return isl_map_coalesce(isl_map_intersect_domain(dependences, isl_set_apply(sinks, onwards)));
}

/* Beyond this, isl's time is out of all proportion to its count of operations. */
static bool is_simple(__isl_keep isl_map *dependences)
{
    isl_basic_map_list *pieces = isl_map_get_basic_map_list(dependences);
    int size = 0;
    for (int i = 0; i < isl_basic_map_list_size(pieces); i++) {
        isl_basic_map *piece = isl_basic_map_list_get_at(pieces, i);
        int divisions = isl_basic_map_dim(piece, isl_dim_div);
        size += 1 + divisions * divisions;
        isl_basic_map_free(piece);
    }
    isl_basic_map_list_free(pieces);
    return size <= MAX_SIZE;
}

/* None, unless a few cuts remove every dependence. */
static ExprList find_cuts(Rewrite *r)
{
    isl_map *remaining[MAX_CUTS + 1] = {all_dependences(r)};
    ExprList cuts = {0};
    size_t count = 0;

    for (; count < MAX_CUTS && is_simple(remaining[count]) && dependence_exists(remaining[count]);
         count++)
        remaining[count + 1] = after_first_sink(isl_map_copy(remaining[count]));
    /* Where iterations pair off, as in a mirror image, ranks swap all of their data. */
    r->toll = !is_simple(remaining[0]) || isl_map_is_bijective(remaining[0]) != isl_bool_false
                  ? TRANSFER_COST
                  : 0;
    bool suffice = !dependence_exists(remaining[count]);
    for (size_t i = 0; i < count && suffice; i++) {
        PUSH(r->arena, cuts, lower_bound(r->table, isl_map_range(isl_map_copy(remaining[i]))));
        suffice = cuts.at[i] && table_is_invariant(r->table, cuts.at[i]);
    }
    for (size_t i = 0; i <= count; i++)
        isl_map_free(remaining[i]);
    return suffice ? cuts : (ExprList){0};
}

const char *rewrite_cut(Rewrite *r)
{
    /* Any short loop can be cut into single iterations. */
    int64_t trips = table_constant_trips(r->table, r->loop);
    ExprList cuts = trips < 0 || trips > 2 * MAX_CUTS ? find_cuts(r) : (ExprList){0};
    Expr *lower = r->loop->first;

    if (cuts.count == 0)
        return NULL;
    FOR_EACH (cut, cuts) {
        Expr *upper = rewrite_combine(r, OP_MIN, cut, r->loop->end);
        rewrite_range(r, r->out, rewrite_copy(r), lower, upper);
        lower = rewrite_combine(r, OP_MAX, lower, upper);
    }
    rewrite_range(r, r->out, rewrite_copy(r), lower, r->loop->end);
    return "index-set splitting";
}
