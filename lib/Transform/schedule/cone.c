/* Finds the rows from what is written, and then the lowest levels that keep the dependences in the
 * cone. The two sweeps of
 *
 *     for (t...) { for (i...) b[i] = a[i - 1] + a[i + 1];  for (i...) a[i] = b[i - 1] + b[i + 1]; }
 *
 * are in row i, at the levels 2t and 2t + 1. */
#include "Transform/schedule/cone.h"

#include <isl/ilp.h>
#include <isl/val.h>

enum { SLOPE_LIMIT = 8 }; /* levels for each time step */

/* { instance -> [subscript] } */
static __isl_give isl_map *subscript_of(const Use *use, const Piece *piece, int subscript)
{
    isl_map *map =
        isl_map_intersect_domain(isl_map_copy(use->elements), isl_set_copy(piece->instances));
    int later = isl_map_dim(map, isl_dim_out) - subscript - 1;
    map = isl_map_project_out(map, isl_dim_out, subscript + 1, later);
    return isl_map_reset_tuple_id(isl_map_project_out(map, isl_dim_out, 0, subscript), isl_dim_out);
}

/* Whether `write` gives the subscript several values in one time step. */
static bool sweeps(const Part *part, const Axis *time, const Use *write, int subscript)
{
    const Piece *piece = part_find(part, write->atom);
    if (!piece)
        return false;
    isl_map *values = isl_map_apply_domain(subscript_of(write, piece, subscript),
                                           isl_map_copy(time->positions[write->atom->index]));
    isl_bool single = isl_map_is_single_valued(values);
    isl_map_free(values);
    return single == isl_bool_false;
}

/* The first subscript that some write sweeps, as i in u[t % 2][i][j]; -1 if there is none. */
static int row_subscript(const Part *part, const Axis *time, const Store *store)
{
    for (int subscript = 0; subscript < isl_map_dim(store->uses.at[0]->elements, isl_dim_out);
         subscript++)
        FOR_EACH (use, store->uses)
            if (use->is_write && sweeps(part, time, use, subscript))
                return subscript;
    return -1;
}

/* { instance -> [row] }, or NULL unless its writes agree on one affine function. */
static __isl_keep isl_map *rows_of(const Part *part, const Axis *time, const Piece *piece)
{
    isl_map *rows = isl_map_empty(isl_map_get_space(time->positions[piece->atom->index]));
    FOR_EACH (use, piece->atom->uses) {
        int subscript = use->is_write ? row_subscript(part, time, use->store) : 0;
        if (subscript < 0)
            return isl_map_free(rows);
        if (use->is_write)
            rows = isl_map_union(rows, subscript_of(use, piece, subscript));
    }
    rows = isl_map_from_basic_map(isl_map_affine_hull(rows));
    rows = model_own_map(part->model, isl_map_gist_domain(rows, isl_set_copy(piece->instances)));
    bool is_total = set_proved_empty(
        isl_set_subtract(isl_set_copy(piece->instances), isl_map_domain(isl_map_copy(rows))));
    return is_total && isl_map_is_single_valued(rows) == isl_bool_true ? rows : NULL;
}

/* The most that `dependence` goes down along the axis. Returns false if there is no limit. */
static bool find_descent(const Axis *axis, Dependence dependence, long *descent)
{
    isl_map *positions = isl_map_copy(dependence.pairs);
    positions =
        isl_map_apply_domain(positions, isl_map_copy(axis->positions[dependence.source->index]));
    positions =
        isl_map_apply_range(positions, isl_map_copy(axis->positions[dependence.sink->index]));
    isl_val *most = isl_set_dim_max_val(isl_map_deltas(isl_map_reverse(positions)), 0);
    bool is_finite = isl_val_is_int(most) == isl_bool_true && isl_val_cmp_si(most, INT_MAX) < 0;

    if (is_finite)
        *descent = MAX(*descent, isl_val_get_num_si(most));
    isl_val_free(most);
    return is_finite;
}

/* Lifts each sink above its source by the descent between them, until all rest: longest paths, by
 * Bellman and Ford. Returns false if a cycle lifts itself. */
static bool settle(const Part *part, const long *descents, long *lifts)
{
    for (size_t round = 0; round <= part->pieces.count; round++) {
        bool has_moved = false;
        FOR_EACH (dependence, part->dependences) {
            long least =
                lifts[dependence.source->index] + descents[dependence_at - part->dependences.at];
            has_moved |= lifts[dependence.sink->index] < least;
            lifts[dependence.sink->index] = MAX(lifts[dependence.sink->index], least);
        }
        if (!has_moved)
            return true;
    }
    return false;
}

/* slope * time + lift, or NULL if no lifts will do. */
static const Axis *find_levels(const Part *part, const Axis *time, const Axis *rows, int slope)
{
    Model *model = part->model;
    const Axis *right = axis_sum(model, slope, time, rows),
               *left = axis_sum(model, -2, rows, right);
    VEC(long) descents = {0};
    long lifts[MODEL_ATOM_LIMIT] = {0};

    FOR_EACH (dependence, part->dependences) {
        long descent = INT_MIN;
        if (!find_descent(right, dependence, &descent) || !find_descent(left, dependence, &descent))
            return NULL;
        PUSH(model->arena, descents, descent);
    }
    if (!settle(part, descents.at, lifts))
        return NULL;
    Axis *levels = axis_sum(model, slope, time, axis_constant(model, NULL, lifts));
    levels->name = "level";
    return levels;
}

const Cone *cone_find(const Part *part)
{
    Arena *arena = part->model->arena;
    const Axis *time = part_loops(part).at[0], *levels = NULL;
    Axis *rows = NEW(arena, Axis, .name = "row");

    FOR_EACH (piece, part->pieces) {
        rows->positions[piece.atom->index] = rows_of(part, time, piece_at);
        if (!rows->positions[piece.atom->index])
            return NULL;
    }
    for (int slope = 1; slope <= SLOPE_LIMIT && !levels; slope++)
        levels = find_levels(part, time, rows, slope);
    return levels ? NEW(arena, Cone, part, rows, levels) : NULL;
}

Axis *cone_edge(const Cone *cone, int side, const Symbol *center)
{
    Model *model = cone->part->model;
    Axis *offsets = axis_sum(model, -1, axis_constant(model, center, NULL), cone->rows);
    return axis_sum(model, side, offsets, cone->levels);
}
