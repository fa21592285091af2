/* Verifies a plan against the model's dependences. It takes from the plan only what the generated
 * code takes, the axes, the marks and the instances of each node, and none of the dependences or
 * conclusions of the planner.
 *
 * Going down the tree, `pending` holds the pairs that no outer node has put in order. */
#include "Transform/schedule/plan.h"

#include <isl/space.h>

static bool check(const Plan *plan, DependenceList pending);

static __isl_give isl_set *instances_of(const Part *part, const Atom *atom)
{
    const Piece *piece = part_find(part, atom);
    return piece ? isl_set_copy(piece->instances) : isl_set_empty(isl_set_get_space(atom->domain));
}

static bool are_equal(__isl_take isl_set *a, __isl_take isl_set *b)
{
    isl_bool equal = isl_set_is_equal(a, b);
    isl_set_free(a);
    isl_set_free(b);
    return equal == isl_bool_true;
}

/* The pending pairs that go from an instance of `from` to one of `to`. */
static DependenceList between(DependenceList pending, const Part *from, const Part *to)
{
    DependenceList found = {0};
    FOR_EACH (dependence, pending) {
        if (!part_find(from, dependence.source) || !part_find(to, dependence.sink))
            continue;
        isl_map *pairs = isl_map_copy(dependence.pairs);
        pairs = isl_map_intersect_domain(pairs, instances_of(from, dependence.source));
        pairs = isl_map_intersect_range(pairs, instances_of(to, dependence.sink));
        dependence.pairs = model_own_map(from->model, isl_map_coalesce(pairs));
        if (isl_map_is_empty(dependence.pairs) != isl_bool_true)
            PUSH(from->model->arena, found, dependence);
    }
    return found;
}

static bool check_child(const Plan *child, DependenceList pending)
{
    return check(child, between(pending, child->part, child->part));
}

static bool children_partition(const Plan *plan)
{
    FOR_EACH (atom, plan->part->model->atoms) {
        isl_set *seen = isl_set_empty(isl_set_get_space(atom->domain));
        bool disjoint = true;
        FOR_EACH (child, plan->children) {
            isl_set *instances = instances_of(child->part, atom);
            disjoint &= isl_set_is_disjoint(seen, instances) == isl_bool_true;
            seen = isl_set_union(seen, instances);
        }
        if (!are_equal(seen, instances_of(plan->part, atom)) || !disjoint)
            return false;
    }
    return true;
}

static bool may_follow(const Plan *later, const Plan *earlier, DependenceList pending)
{
    DependenceList backwards = between(pending, later->part, earlier->part);
    FOR_EACH (dependence, backwards)
        if (!dependence.commutes)
            return false;
    return true;
}

static bool check_sequence(const Plan *plan, DependenceList pending)
{
    for (size_t later = 0; later < plan->children.count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            if (!may_follow(plan->children.at[later], plan->children.at[earlier], pending))
                return false;
    FOR_EACH (child, plan->children)
        if (!(plan->children.count == 1 ? check(child, pending) : check_child(child, pending)))
            return false;
    return children_partition(plan);
}

static bool keeps(const Axis *axis, bool parallel, DependenceList pending)
{
    FOR_EACH (dependence, pending)
        if (!map_proved_empty(axis_pairs(axis, dependence, isl_map_lex_gt)) ||
            (parallel && !map_proved_empty(axis_pairs(axis, dependence, isl_map_lex_lt))))
            return false;
    return true;
}

/* Those of the atom's `instances` that are at `positions`. NULL unless each has one position. */
static __isl_give isl_set *slab(const Axis *axis, const Atom *atom, __isl_take isl_set *instances,
                                __isl_keep isl_set *positions)
{
    isl_map *position = axis->positions[atom->index];
    isl_set *placed = isl_map_domain(isl_map_copy(position));
    if (!set_proved_empty(isl_set_subtract(isl_set_copy(instances), placed)) ||
        isl_map_is_single_valued(position) != isl_bool_true)
        return isl_set_free(instances);
    return isl_set_intersect(
        instances, isl_set_apply(isl_set_copy(positions), isl_map_reverse(isl_map_copy(position))));
}

/* The node keeps the dependences along `axes`, and its child has the instances at `positions` along
 * each of them. */
static bool check_cut(const Plan *plan, AxisList axes, __isl_take isl_set *positions, bool parallel,
                      DependenceList pending)
{
    const Plan *child = plan->children.at[0];
    model_own_set(plan->part->model, positions);
    FOR_EACH (axis, axes)
        if (!keeps(axis, parallel, pending))
            return false;
    FOR_EACH (atom, plan->part->model->atoms) {
        isl_set *expected = instances_of(plan->part, atom);
        FOR_EACH (axis, axes)
            if (part_find(plan->part, atom))
                expected = slab(axis, atom, expected, positions);
        if (!are_equal(expected, instances_of(child->part, atom)))
            return false;
    }
    return check_child(child, pending);
}

static bool check_loop(const Plan *plan, DependenceList pending)
{
    bool is_step = plan->kind == PLAN_STEP || plan->kind == PLAN_ACROSS;
    Axis *axis = (Axis *)plan->axis;
    return check_cut(plan, (AxisList){&axis, 1, 1},
                     is_step ? line_span(plan->first, plan->end) : line_span(plan->counter, NULL),
                     is_step || plan->parallel || plan->vectors > 0, pending);
}

/* A diamond can then depend only on those of earlier waves. */
static bool check_diamonds(const Plan *plan, DependenceList pending)
{
    const Diamond *diamond = plan->diamond;
    Axis *edges[] = {cone_edge(diamond->cone, 1, diamond->center),
                     cone_edge(diamond->cone, -1, diamond->center)};
    return check_cut(plan, (AxisList){edges, 2, 2}, line_span(diamond->bottom, diamond->top), false,
                     pending);
}

/* The kernel runs rows and columns in any order, terms upwards, and reads its operands early. */
static bool check_blocked(const Plan *plan, DependenceList pending)
{
    const Contraction *c = plan->contraction;
    Model *model = plan->part->model;
    isl_set *instances = plan->part->pieces.at[0].instances;

    FOR_EACH (use, c->atom->uses) {
        if (use->store != c->accumulator->store || ir_equal(use->expr, c->accumulator->expr))
            continue;
        isl_set *writers =
            isl_set_apply(isl_set_copy(instances), use_conflicts(use, c->accumulator));
        if (!set_proved_empty(isl_set_intersect(writers, isl_set_copy(instances))))
            return false;
    }
    return plan->part->pieces.count == 1 &&
           keeps(axis_of_loop(model, c->atom->loops[c->row]), true, pending) &&
           keeps(axis_of_loop(model, c->atom->loops[c->column]), true, pending) &&
           keeps(axis_of_loop(model, c->atom->loops[c->term]), false, pending);
}

static bool check(const Plan *plan, DependenceList pending)
{
    if (plan->kind == PLAN_ATOM)
        return plan->part->pieces.count == 1 &&
               set_proved_single(isl_set_copy(plan->part->pieces.at[0].instances));
    if (plan->kind == PLAN_BLOCKED && !check_blocked(plan, pending))
        return false;
    if (plan->kind == PLAN_DIAMONDS)
        return check_diamonds(plan, pending);
    return plan->axis ? check_loop(plan, pending) : check_sequence(plan, pending);
}

bool plan_check(const Plan *plan)
{
    const Model *model = plan->part->model;
    FOR_EACH (atom, model->atoms)
        if (!are_equal(isl_set_copy(atom->domain), instances_of(plan->part, atom)))
            return false;
    return check(plan, model->dependences) && !model_failed(model);
}
