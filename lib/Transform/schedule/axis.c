/* Axes: from source loops, from isl's scheduler, and from other axes. */
#include "Transform/schedule/part.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

/* Bounds on a schedule's coefficients, without which the search can take exponential time. */
enum { COEFFICIENT_LIMIT = 4, SHIFT_LIMIT = 32 };
enum { FEW_ITERATIONS = 16 };

Axis *axis_of_loop(Model *model, const Loop *loop)
{
    FOR_EACH (axis, model->loop_axes)
        if (axis->loop == loop)
            return axis;
    Axis *axis = NEW(model->arena, Axis, .name = loop->counter->var->name, .loop = loop);
    FOR_EACH (atom, model->atoms)
        if (atom->loops[loop->depth] == loop)
            axis->positions[atom->index] = model_own_map(model, atom_counter(atom, loop->depth));
    PUSH(model->arena, model->loop_axes, axis);
    return axis;
}

Axis *axis_of_subscript(const Part *part, int subscript, const char *name)
{
    Axis *axis = NEW(part->model->arena, Axis, .name = name);
    FOR_EACH (piece, part->pieces) {
        isl_map **position = &axis->positions[piece.atom->index];
        FOR_EACH (use, piece.atom->uses)
            if (!*position && use->is_write && use->certain &&
                isl_map_dim(use->elements, isl_dim_out) == 2) {
                isl_map *map =
                    isl_map_project_out(isl_map_copy(use->elements), isl_dim_out, !subscript, 1);
                *position = model_own_map(
                    part->model, isl_map_gist_domain(map, isl_set_copy(piece.atom->domain)));
            }
        if (!*position)
            return NULL;
    }
    return axis;
}

/* { [v0, v1...] -> [0] }, to be filled in. */
static __isl_give isl_aff *zero_function(const Model *model, unsigned arity)
{
    return isl_aff_zero_on_domain_space(isl_space_set_alloc(model->table->isl, 0, arity));
}

static __isl_keep isl_map *composed(Model *model, __isl_take isl_map *arguments,
                                    __isl_keep isl_aff *function)
{
    return model_own_map(model,
                         isl_map_apply_range(arguments, isl_map_from_aff(isl_aff_copy(function))));
}

Axis *axis_blocks(Model *model, const Axis *axis, int64_t size)
{
    Axis *blocks =
        NEW(model->arena, Axis, .name = arena_printf(model->arena, "%s_tile", axis->name));
    isl_aff *block = isl_aff_set_coefficient_si(zero_function(model, 1), isl_dim_in, 0, 1);

    block = isl_aff_floor(isl_aff_scale_down_ui(block, size));
    for (size_t i = 0; i < model->atoms.count; i++)
        if (axis->positions[i])
            blocks->positions[i] = composed(model, isl_map_copy(axis->positions[i]), block);
    isl_aff_free(block);
    return blocks;
}

Axis *axis_sum(Model *model, int64_t scale, const Axis *a, const Axis *b)
{
    Axis *axis = NEW(model->arena, Axis, .name = "wave");
    isl_aff *sum = isl_aff_set_coefficient_si(zero_function(model, 2), isl_dim_in, 0, (int)scale);

    sum = isl_aff_set_coefficient_si(sum, isl_dim_in, 1, 1);
    for (size_t i = 0; i < model->atoms.count; i++)
        if (a->positions[i] && b->positions[i])
            axis->positions[i] = composed(model,
                                          isl_map_flat_range_product(isl_map_copy(a->positions[i]),
                                                                     isl_map_copy(b->positions[i])),
                                          sum);
    isl_aff_free(sum);
    return axis;
}

Axis *axis_constant(Model *model, const Symbol *symbol, const long *by_atom)
{
    isl_ctx *isl = model->table->isl;
    Axis *axis = NEW(model->arena, Axis, .name = "constant");
    FOR_EACH (atom, model->atoms) {
        isl_set *position =
            symbol ? line_span(symbol, NULL)
                   : isl_set_fix_val(isl_set_universe(isl_space_set_alloc(isl, 0, 1)), isl_dim_set,
                                     0, isl_val_int_from_si(isl, by_atom[atom->index]));
        isl_set *instances = isl_set_universe(isl_set_get_space(atom->domain));
        axis->positions[atom->index] =
            model_own_map(model, isl_map_from_domain_and_range(instances, position));
    }
    return axis;
}

__isl_give isl_map *axis_pairs(const Axis *axis, Dependence dependence, Relation *order)
{
    isl_map *source = axis->positions[dependence.source->index];
    isl_map *sink = axis->positions[dependence.sink->index];
    isl_map *related = order(isl_space_range(isl_map_get_space(source)));

    related = isl_map_apply_range(isl_map_copy(source), related);
    related = isl_map_apply_range(related, isl_map_reverse(isl_map_copy(sink)));
    return isl_map_intersect(isl_map_copy(dependence.pairs), related);
}

Order axis_order(const Axis *axis, const Part *part)
{
    Order order = ORDER_PARALLEL;
    FOR_EACH (dependence, part->dependences) {
        if (!map_proved_empty(axis_pairs(axis, dependence, isl_map_lex_gt)))
            return ORDER_BROKEN;
        if (order == ORDER_PARALLEL &&
            !map_proved_empty(axis_pairs(axis, dependence, isl_map_lex_lt)))
            order = ORDER_FORWARD;
    }
    return order;
}

__isl_give isl_set *axis_positions(const Axis *axis, const Part *part)
{
    isl_set *all = isl_set_empty(isl_space_set_alloc(part->model->table->isl, 0, 1));
    FOR_EACH (piece, part->pieces)
        all = isl_set_union(all, isl_set_apply(isl_set_copy(piece.instances),
                                               isl_map_copy(axis->positions[piece.atom->index])));
    return all;
}

bool axis_is_short(const Axis *axis, const Part *part)
{
    return set_proved_empty(line_reaches(axis_positions(axis, part), FEW_ITERATIONS));
}

__isl_give isl_set *axis_instances(const Axis *axis, const Piece *piece,
                                   __isl_take isl_set *positions)
{
    isl_map *position =
        isl_map_intersect_range(isl_map_copy(axis->positions[piece->atom->index]), positions);
    isl_set *inside = isl_set_intersect(isl_set_copy(piece->instances), isl_map_domain(position));
    /* Once a tile is named, the divisions that placed it in its wavefront can go. */
    return isl_set_involves_locals(inside) == isl_bool_true ? isl_set_detect_equalities(inside)
                                                            : inside;
}

Dims axis_dims(const Axis *axis, const Piece *piece)
{
    Dims dims = 0;
    for (int dim = 0; dim < piece->atom->depth; dim++)
        if (isl_map_involves_dims(axis->positions[piece->atom->index], isl_dim_in, dim, 1) !=
            isl_bool_false)
            dims |= DIM(dim);
    return dims & piece->free;
}

static isl_stat keep_unless_end(__isl_take isl_constraint *constraint, void *data)
{
    isl_basic_set **kept = data;
    int below = 0, above = 0;
    for (int dim = 0; dim < isl_constraint_dim(constraint, isl_dim_set); dim++) {
        below += isl_constraint_is_lower_bound(constraint, isl_dim_set, dim) == isl_bool_true;
        above += isl_constraint_is_upper_bound(constraint, isl_dim_set, dim) == isl_bool_true;
    }
    if (below > 0 || above > 1 || isl_constraint_is_equality(constraint) == isl_bool_true)
        *kept = isl_basic_set_add_constraint(*kept, constraint);
    else
        isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat add_unbounded(__isl_take isl_basic_map *pairs, void *data)
{
    isl_union_map **all = data;
    isl_basic_set *wrapped = isl_basic_set_remove_divs(isl_basic_map_wrap(pairs));
    isl_basic_set *kept = isl_basic_set_universe(isl_basic_set_get_space(wrapped));
    isl_stat status = isl_basic_set_foreach_constraint(wrapped, keep_unless_end, (void *)&kept);
    isl_basic_set_free(wrapped);
    *all = isl_union_map_add_map(*all, isl_map_from_basic_map(isl_basic_set_unwrap(kept)));
    return status;
}

/* The pairs that pass through an expansion, which stays small if they stay within a tile. */
static __isl_give isl_union_map *add_local(__isl_take isl_union_map *local, Dependence dependence)
{
    FOR_EACH (a, dependence.source->uses)
        FOR_EACH (b, dependence.sink->uses)
            if (a->store == b->store && a->store->element && a->is_write && !b->is_write)
                local = isl_union_map_add_map(
                    local, isl_map_intersect(use_conflicts(a, b), isl_map_copy(dependence.pairs)));
    return local;
}

/* The scheduler's time grows steeply with the number of constraints. So it must keep dependences
 * as if the loops had no fixed ends, and tries to shorten only the first from each instance. */
static __isl_give isl_schedule *compute_schedule(const Part *part)
{
    isl_ctx *isl = part->model->table->isl;
    isl_union_set *domain = isl_union_set_empty_ctx(isl);
    isl_union_map *pairs = isl_union_map_empty_ctx(isl), *nearest = isl_union_map_copy(pairs);
    isl_union_map *local = isl_union_map_copy(pairs);

    FOR_EACH (piece, part->pieces)
        domain = isl_union_set_add_set(domain, isl_set_copy(piece.instances));
    FOR_EACH (dependence, part->dependences) {
        isl_map_foreach_basic_map(dependence.pairs, add_unbounded, (void *)&pairs);
        nearest = isl_union_map_add_map(nearest, isl_map_lexmin(isl_map_copy(dependence.pairs)));
        local = add_local(local, dependence);
    }
    isl_options_set_schedule_max_coefficient(isl, COEFFICIENT_LIMIT);
    isl_options_set_schedule_max_constant_term(isl, SHIFT_LIMIT);
    isl_options_set_schedule_whole_component(isl, 1);
    isl_options_set_schedule_treat_coalescing(isl, 0);
    isl_schedule_constraints *constraints = isl_schedule_constraints_on_domain(domain);
    constraints = isl_schedule_constraints_set_validity(constraints, pairs);
    constraints = isl_schedule_constraints_set_proximity(constraints, nearest);
    constraints = isl_schedule_constraints_set_coincidence(constraints, local);
    return isl_schedule_constraints_compute_schedule(constraints);
}

static Axis *band_member(const Part *part, __isl_keep isl_multi_union_pw_aff *band, int member)
{
    Model *model = part->model;
    Axis *axis = NEW(model->arena, Axis, .name = arena_printf(model->arena, "c%d", member));
    isl_union_pw_aff *positions = isl_multi_union_pw_aff_get_at(band, member);

    FOR_EACH (piece, part->pieces) {
        isl_space *space = isl_space_from_domain(isl_set_get_space(piece.instances));
        isl_pw_aff *position =
            isl_union_pw_aff_extract_pw_aff(positions, isl_space_add_dims(space, isl_dim_out, 1));
        axis->positions[piece.atom->index] =
            model_own_map(model, isl_map_drop_unused_params(isl_map_from_pw_aff(position)));
    }
    isl_union_pw_aff_free(positions);
    return axis;
}

AxisList part_band(const Part *part)
{
    isl_schedule *schedule = compute_schedule(part);
    isl_schedule_node *node = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
    AxisList axes = {0};

    if (isl_schedule_node_get_type(node) == isl_schedule_node_band &&
        isl_schedule_node_band_get_permutable(node) == isl_bool_true) {
        isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(node);
        for (int member = 0; member < isl_multi_union_pw_aff_size(band); member++)
            PUSH(part->model->arena, axes, band_member(part, band, member));
        isl_multi_union_pw_aff_free(band);
    }
    isl_schedule_node_free(node);
    isl_schedule_free(schedule);
    return axes;
}
