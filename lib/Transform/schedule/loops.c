/* Orders the instances that one rank runs, a loop at a time from the outside in.
 *
 * Source order is always legal, and is the last resort. Otherwise the heaviest atom decides. One of
 * its counters is to run across vector lanes: the one that moves least through memory or, if that
 * carries a floating-point recurrence, another, so that several chains of latency overlap. */
#include "Transform/schedule/plan.h"

#include <isl/constraint.h>
#include <isl/space.h>

enum {
    SKEW_LIMIT = 3,
    SKEWED_ROWS = 16, /* recurrences that run side by side */
    TRANSPOSE_TILE = 32,
    JAMMED_VECTORS = 4, /* enough independent sums to cover an addition's latency */
};

typedef struct Preference {
    const Piece *piece;
    int lanes;       /* the counter to vectorize, or -1 */
    Dims inside;     /* counters to run inside its loop */
    bool is_uniform; /* their ranges are the same in every lane */
    int nearest;     /* the counter that moves least through memory */
    bool is_slow;    /* it carries a floating-point recurrence */
} Preference;

/* The distance vectors between the atoms that stand in the same loop as `atom`. */
static __isl_give isl_set *distances(const Part *part, const Atom *atom)
{
    isl_set *all = isl_set_empty(isl_space_set_alloc(part->model->table->isl, 0, atom->depth));
    FOR_EACH (dependence, part->dependences) {
        if (dependence.source->depth != atom->depth || dependence.sink->depth != atom->depth ||
            atom_shared_depth(dependence.source, atom) < atom->depth ||
            atom_shared_depth(dependence.sink, atom) < atom->depth)
            continue;
        isl_map *pairs = isl_map_reset_tuple_id(isl_map_copy(dependence.pairs), isl_dim_in);
        all = isl_set_union(all, isl_map_deltas(isl_map_reset_tuple_id(pairs, isl_dim_out)));
    }
    return all;
}

/* The counters that would carry a dependence even as the innermost loop. */
static Dims recurrent_dims(const Part *part, const Piece *piece)
{
    isl_set *all = distances(part, piece->atom);
    Dims recurrent = 0;

    for (int dim = 0; dim < piece->atom->depth; dim++) {
        if (!(piece->free & DIM(dim)))
            continue;
        isl_set *along = isl_set_lower_bound_si(isl_set_copy(all), isl_dim_set, dim, 1);
        for (int other = 0; other < piece->atom->depth; other++)
            along = other == dim ? along : isl_set_fix_si(along, isl_dim_set, other, 0);
        recurrent |= set_proved_empty(along) ? 0 : DIM(dim);
    }
    isl_set_free(all);
    return recurrent;
}

static bool is_floating(const Atom *atom)
{
    FOR_EACH (use, atom->uses)
        if (use->is_write && use->expr && use->expr->type->kind == TYPE_FLOAT)
            return true;
    return false;
}

static bool has_pivot(const Part *part, int dim)
{
    const Atom *atom = part->pieces.at[0].atom;
    return part->pieces.count == 1 &&
           part_split_at_pivot(part, axis_of_loop(part->model, atom->loops[dim])).count > 0;
}

static bool is_parallel(const Part *part, const Piece *piece, int dim)
{
    AxisList loops = part_loops(part);
    FOR_EACH (axis, loops)
        if (axis->loop == piece->atom->loops[dim])
            return axis_order(axis, part) == ORDER_PARALLEL;
    return false;
}

static Preference prefer(const Part *part)
{
    const Piece *piece = part_heaviest(part);
    int nearest = plan_nearest_dim(piece, ~0U);
    Preference preference = {piece, .lanes = nearest, .nearest = nearest};
    Dims recurrent = recurrent_dims(part, piece);

    if (recurrent & DIM(nearest) && !has_pivot(part, nearest)) {
        preference.is_slow = is_floating(piece->atom);
        preference.lanes = preference.is_slow ? plan_nearest_dim(piece, ~recurrent) : -1;
    }
    if (preference.lanes >= 0) {
        Dims deeper = ~(DIM(preference.lanes + 1) - 1);
        Dims inside = recurrent & (deeper | DIM(nearest)) & ~DIM(preference.lanes);
        preference.is_uniform = !inside || piece_is_uniform(piece, preference.lanes);
        preference.inside = preference.is_uniform || (preference.is_slow &&
                                                      is_parallel(part, piece, preference.lanes))
                                ? inside
                                : 0;
    }
    return preference;
}

static bool has_stride(const Atom *atom, int dim, Stride stride, int unit_dim)
{
    FOR_EACH (use, atom->uses)
        if (use->access && use->strides[dim] == stride &&
            (unit_dim < 0 || use->strides[unit_dim] == STRIDE_UNIT))
            return true;
    return false;
}

/* Whether the lanes cross the rows of an array that an outer loop runs along. */
static bool is_transposing(Preference preference)
{
    const Piece *piece = preference.piece;
    for (int dim = 0; dim < piece->atom->depth && !preference.inside; dim++)
        if (piece->free & DIM(dim) && has_stride(piece->atom, preference.lanes, STRIDE_FAR, dim) &&
            !piece_is_short(piece, dim, SHORT_LOOP))
            return true;
    return false;
}

static Choice choice_of(const Part *part, const Axis *axis, Scope scope, Technique technique)
{
    Order order = axis_order(axis, part);
    return (Choice){.part = part,
                    .axis = order == ORDER_BROKEN ? NULL : axis,
                    .parallel = order == ORDER_PARALLEL,
                    .technique = technique,
                    .inner = scope};
}

/* The first legal axis that depends on some counters of `piece`, and only on those `allowed`. */
static Choice choose_among(const Part *part, Scope scope, const Piece *piece, Dims allowed)
{
    AxisList axes = part_loops(part);
    const Axis *outermost = axes.count > 0 ? axes.at[0] : NULL;

    FOR_EACH (axis, scope.band)
        PUSH(part->model->arena, axes, axis);
    FOR_EACH (axis, axes) {
        Dims dims = axis_dims(axis, piece);
        if (!dims || dims & ~allowed ||
            (!axis->loop && set_proved_single(axis_positions(axis, part))))
            continue;
        Choice choice = choice_of(part, axis, scope,
                                  axis == outermost ? TECHNIQUE_NONE : TECHNIQUE_INTERCHANGE);
        if (choice.axis)
            return choice;
    }
    return (Choice){.part = part, .inner = scope};
}

static Choice choose_tile(const Part *part, Scope scope, const Piece *piece, int dim, int size)
{
    Choice choice = choose_among(part, scope, piece, DIM(dim));
    if (choice.axis) {
        choice.axis = axis_blocks(part->model, choice.axis, size);
        choice.technique = TECHNIQUE_TILING;
        choice.inner.tiled |= DIM(dim);
    }
    return choice;
}

/* For two loops that both carry recurrences: anti-diagonals through a few rows at a time. */
static Choice choose_skewed(const Part *part, Scope scope, const Piece *piece)
{
    AxisList loops = part_loops(part);
    if (loops.count != 2 || !axis_dims(loops.at[1], piece) || !axis_dims(loops.at[0], piece))
        return (Choice){.part = part};
    int rows = loops.at[0]->loop->depth;

    for (int skew = 1; skew <= SKEW_LIMIT; skew++) {
        Axis *diagonal = axis_sum(part->model, skew, loops.at[0], loops.at[1]);
        Choice choice = choice_of(part, diagonal, scope, TECHNIQUE_SKEWING);
        if (!choice.axis)
            continue;
        Symbol *counter = model_new_counter(part->model, diagonal->name);
        if (axis_order(loops.at[0], part_at(part, diagonal, line_span(counter, NULL))) !=
            ORDER_PARALLEL)
            continue;
        choice.inner.in_lanes = true;
        return piece_is_short(piece, rows, SKEWED_ROWS + 1)
                   ? choice
                   : choose_tile(part, scope, piece, rows, SKEWED_ROWS);
    }
    return (Choice){.part = part};
}

static Choice choose_lanes(const Part *part, Scope scope, Preference preference)
{
    const Piece *piece = preference.piece;
    Choice choice = choose_among(part, scope, piece, DIM(preference.lanes));
    bool is_innermost = piece->free == DIM(preference.lanes);
    bool is_strided = has_stride(piece->atom, preference.lanes, STRIDE_FAR, -1);

    if (!choice.axis || !choice.parallel || !(is_innermost || preference.inside))
        return (Choice){.part = part};
    choice.inner.in_lanes = true;
    choice.vectors = is_innermost || !preference.is_uniform ? 0 : is_strided ? 1 : JAMMED_VECTORS;
    choice.technique = is_innermost ? choice.technique : TECHNIQUE_JAMMING;
    return choice;
}

static Choice choose_preferred(const Part *part, Scope scope)
{
    if (!part_heaviest(part)->free)
        return (Choice){.part = part};
    Preference preference = prefer(part);
    const Piece *piece = preference.piece;
    int lanes = preference.lanes;
    Dims last = preference.inside | (lanes < 0 ? 0 : DIM(lanes));
    Choice choice = {.part = part};

    if (lanes >= 0)
        choice = choose_among(part, scope, piece, ~last);
    if (choice.axis && lanes >= 0 && !(scope.tiled & DIM(lanes)) &&
        __builtin_popcount(piece->free) == 2 && is_transposing(preference)) {
        Choice tile = choose_tile(part, scope, piece, lanes, TRANSPOSE_TILE);
        return tile.axis ? tile : choice;
    }
    if (!choice.axis && lanes >= 0)
        choice = choose_lanes(part, scope, preference);
    if (!choice.axis && preference.is_slow && __builtin_popcount(piece->free) == 2)
        choice = choose_skewed(part, scope, piece);
    return choice.axis ? choice : choose_among(part, scope, piece, ~DIM(preference.nearest));
}

/* Other counters go outside the blocked kernel, and coupled sides are tiled. */
static Choice choose_around(const Part *part, Scope scope, const Contraction *c)
{
    const Piece *piece = part_find(part, c->atom);
    const int sides[] = {c->row, c->column};
    Choice choice =
        choose_among(part, scope, piece, ~(DIM(c->row) | DIM(c->column) | DIM(c->term)));

    for (size_t i = 0; i < G_N_ELEMENTS(sides) && !choice.axis; i++) {
        if (scope.tiled & DIM(sides[i]) || !contraction_is_coupled(c, part, sides[i]))
            continue;
        if (part->pieces.count > 1 && scope.band.count == 0)
            scope.band = part_band(part);
        choice = choose_tile(part, scope, piece, sides[i], COUPLED_TILE);
    }
    return choice;
}

static Choice choose(const Part *part, Scope scope)
{
    const Contraction *contraction = scope.in_lanes ? NULL : plan_contraction(part, scope);
    if (contraction)
        return choose_around(part, scope, contraction);
    Choice choice = scope.in_lanes ? (Choice){0} : choose_preferred(part, scope);
    if (choice.axis)
        return choice;
    AxisList loops = part_loops(part);
    return loops.count > 0 ? choice_of(part, loops.at[0], scope, TECHNIQUE_NONE)
                           : (Choice){.part = part, .inner = scope};
}

static Plan *plan_blocked(const Part *part, Scope scope, const Contraction *contraction)
{
    Dims dims = DIM(contraction->row) | DIM(contraction->column) | DIM(contraction->term);
    PartList parts = part_find(part, contraction->atom)->free == dims
                         ? contraction_split(contraction, part)
                         : (PartList){0};

    scope.unblocked |= UINT64_C(1) << contraction->atom->index;
    if (parts.count == 0)
        return plan_loops(part, scope);
    Plan *core = plan_new(PLAN_BLOCKED, parts.at[1], plan_loops(parts.at[1], scope));
    Plan *sequence = plan_new(PLAN_SEQUENCE, part, plan_loops(parts.at[0], scope));
    core->contraction = contraction;
    core->technique = TECHNIQUE_BLOCKING;
    plan_add(sequence, core);
    plan_add(sequence, plan_loops(parts.at[2], scope));
    return sequence;
}

/* An innermost loop is cut at a pivot, so as to vectorize it, and at a gap, so as to skip that. */
static Plan *plan_cut(Choice choice, Scope scope)
{
    const Part *part = choice.part;
    if (scope.in_lanes || __builtin_popcount(part_heaviest(part)->free) != 1)
        return NULL;
    PartList sides = choice.parallel ? (PartList){0} : part_split_at_pivot(part, choice.axis);
    Plan *sequence = plan_new(PLAN_SEQUENCE, part, NULL);

    if (sides.count > 0)
        sequence->technique = TECHNIQUE_PIVOT;
    else
        sides = part_split_at_gap(part, choice.axis);
    FOR_EACH (side, sides)
        plan_add(sequence, plan_loops(side, scope));
    return sides.count > 0 ? sequence : NULL;
}

static Plan *plan_choice(Choice choice, Scope scope)
{
    const Part *body, *part = choice.part;
    if (!choice.axis) {
        const Contraction *contraction = scope.in_lanes ? NULL : plan_contraction(part, scope);
        return contraction ? plan_blocked(part, choice.inner, contraction)
                           : plan_new(PLAN_ATOM, part, NULL);
    }
    Plan *plan = plan_cut(choice, scope);
    if (plan)
        return plan;
    plan = plan_new_loop(part, choice.axis, &body);
    plan->parallel = choice.parallel;
    plan->vectors = choice.vectors;
    plan->technique = choice.technique;
    plan_add(plan, plan_loops(body, choice.inner));
    return plan;
}

Plan *plan_loops(const Part *part, Scope scope)
{
    Plan *sequence = plan_new(PLAN_SEQUENCE, part, NULL);
    if (model_failed(part->model))
        return sequence;
    ChoiceList choices = plan_fuse(part, part_components(part, false), choose, scope);
    FOR_EACH (choice, choices)
        plan_add(sequence, plan_choice(choice, scope));
    return sequence;
}
