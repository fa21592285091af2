/* Makes Steps: their bounds, their work and what they touch. */
#include "Transform/schedule/generate.h"

#include "Partition/touch.h"

#include <isl/id.h>

/* As if the heaviest piece filled its bounding box, and every other atom ran with it. */
Expr *share_work(const Part *part, Site site)
{
    Arena *arena = site.arena;
    const Piece *heaviest = part_heaviest(part);
    int cost = 0;

    FOR_EACH (piece, part->pieces)
        cost += piece.atom->depth == heaviest->atom->depth ? atom_cost(piece.atom) : 0;
    Expr *work = ir_int(arena, &type_double, cost);
    for (int dim = 0; dim < heaviest->atom->depth; dim++)
        if (heaviest->free & DIM(dim)) {
            isl_set *values = line_projection(isl_set_copy(heaviest->instances), dim);
            Interval interval = interval_around(part->model, values, site.context, false);
            work = ir_binary(arena, OP_MUL, work, interval_length(arena, interval));
        }
    return work;
}

/* The tiles of a wavefront fill no box, and it is costly to find that out. */
static bool is_wavefront(const Plan *step)
{
    return step->technique == TECHNIQUE_WAVEFRONT;
}

/* Drops the instances of `read` whose element another atom of the part is sure to write first. */
static __isl_give isl_set *exposed(const Part *part, const Use *read, __isl_take isl_set *instances)
{
    FOR_EACH (write, read->store->uses) {
        const Piece *writer = part_find(part, write->atom);
        if (!writer || !write->is_write || !write->certain || !read->certain ||
            write->atom->index >= read->atom->index)
            continue;
        isl_map *flow =
            isl_map_intersect(use_conflicts(write, read), atom_precedes(write->atom, read->atom));
        instances =
            isl_set_subtract(instances, isl_set_apply(isl_set_copy(writer->instances), flow));
    }
    return isl_set_coalesce(instances);
}

/* The instances at the position that the counter of each of the plan's axes names. */
static __isl_give isl_set *at_counters(const Plan *plan, const Piece *piece, const Use *use)
{
    const Plan *across = plan->children.at[0];
    isl_set *instances = plan->axis
                             ? axis_instances(plan->axis, piece, line_span(plan->counter, NULL))
                             : isl_set_copy(piece->instances);

    if (across->kind == PLAN_ACROSS)
        instances = isl_set_intersect(
            instances, axis_instances(across->axis, piece, line_span(across->counter, NULL)));
    return use->is_write || is_wavefront(plan) ? instances : exposed(plan->part, use, instances);
}

/* A wavefront needs no exact set, and that of a skewed tile can take isl seconds to simplify. */
static __isl_keep isl_set *elements_of(const Plan *plan, const Use *use,
                                       __isl_take isl_set *instances)
{
    Table *table = plan->part->model->table;
    instances = isl_set_set_tuple_id(instances, isl_id_copy(use->access->statement->id));
    isl_set *elements = isl_set_apply(instances, table_relation(table, use->access));
    return table_keep(table, is_wavefront(plan) ? isl_set_remove_divs(elements) : elements);
}

void share_list_touches(const Plan *plan, Step *step, Toucher *touching)
{
    Model *model = plan->part->model;
    FOR_EACH (piece, plan->part->pieces) {
        size_t earlier = step->touches.count;
        FOR_EACH (use, piece.atom->uses)
            if (use->access)
                PUSH(model->arena, step->touches,
                     (Touch){use->access, elements_of(plan, use, touching(plan, piece_at, use)),
                             .perhaps = is_wavefront(plan)});
        if (piece.atom->depth > 0 && step->touches.count > earlier)
            touch_cover(model->table, step->touches.at + earlier, step->touches.count - earlier,
                        piece.atom->loops[piece.atom->depth - 1]);
    }
}

/* Sets the bounds of the second axis. Returns the site of the step. */
static Site open_across(const Plan *across, const Part *whole, Site site, Step *step)
{
    Arena *arena = site.arena;
    Interval positions =
        interval_around(whole->model, axis_positions(across->axis, whole), site.context, false);

    site = site_if(site, positions.guard);
    ir_append(arena, site.block, ir_decl(arena, across->first->var, positions.first));
    ir_append(arena, site.block, ir_decl(arena, across->end->var, positions.end));
    step->across = (Share){across->counter, across->first, across->end};
    return site;
}

static bool has_moving_bounds(const Step *step, const Symbol *outer)
{
    return outer && (ir_mentions(step->lower, outer->var) || ir_mentions(step->upper, outer->var));
}

Step *share_new_step(Site site, Var *first, Var *end)
{
    Arena *arena = site.arena;
    Table *table = site.generator->model->table;
    return NEW(arena, Step, .location = table->nest->loop->location, .lower = ir_long(arena, 0),
               .upper = ir_long(arena, 1), .first = first, .end = end, .kernel = ir_block(arena),
               .reached = table_keep(table, isl_set_copy(site.context)));
}

Site share_enter(Site site, Step *step)
{
    ir_append(site.arena, site.block, NEW(site.arena, Stmt, .kind = STMT_SPLIT, .step = step));
    site.block = step->kernel;
    site.in_step = true;
    return site;
}

void generate_step(const Plan *plan, Site site)
{
    Model *model = site.generator->model;
    const Plan *child = plan->children.at[0];
    Step *step = share_new_step(site, plan->first->var, plan->end->var);

    step->counter = plan->counter;
    step->uneven = plan->uneven;
    if (plan->axis) {
        Interval positions =
            interval_around(model, axis_positions(plan->axis, plan->part), site.context, false);
        site = site_if(site, positions.guard);
        step->lower = positions.first;
        step->upper = positions.end;
    }
    if (child->kind == PLAN_ACROSS)
        site = open_across(child, plan->part, site, step);
    if (!is_wavefront(plan))
        step->work = share_work(plan->part, site);
    share_list_touches(plan, step, at_counters);
    step->sliding = !is_wavefront(plan) && has_moving_bounds(step, site.outer) &&
                    touch_keeps_rows(step, site.outer);
    storage_announce(plan->part, site, step);
    generate_plan(child, share_enter(site, step));
}
