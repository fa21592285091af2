/* The scheduler's phases: model, plan, check, generate. */
#include "Transform/schedule.h"

#include "Partition/work.h"
#include "Transform/schedule/plan.h"

#include <isl/ctx.h>

/* For all phases on one nest. isl counts allocations and simplex pivots, so load has no say. */
enum { OPERATION_LIMIT = 2000000 };
/* So many products of 4 by 4 by 4 make about the work from which a region is entered. */
enum { PRODUCTS_A_GRAIN = 10 };

static const char *summarize(Arena *arena, const Plan *plan)
{
    static const char *const words[] = {
#define X(name, text) [TECHNIQUE_##name] = text,
        TECHNIQUES(X)
#undef X
    };
    const char *summary = plan_shares_out(plan, NULL) ? "scheduling" : "scheduling on one rank";
    for (size_t technique = 1; technique < G_N_ELEMENTS(words); technique++)
        if (plan_techniques(plan) >> technique & 1)
            summary = arena_printf(arena, "%s; %s", summary, words[technique]);
    return summary;
}

/* Whether the innermost loop crosses the rows of an array that another loop runs along. */
static bool crosses_rows(const Piece *piece)
{
    int innermost = g_bit_nth_msf(piece->free, -1);
    FOR_EACH (use, piece->atom->uses)
        for (int dim = 0; dim < innermost && use->access; dim++)
            if (use->strides[innermost] == STRIDE_FAR && use->strides[dim] == STRIDE_UNIT &&
                !piece_is_short(piece, dim, SHORT_LOOP))
                return true;
    return false;
}

static bool is_worth_planning(const Part *whole, bool splits_as_written)
{
    const Piece *heaviest = part_heaviest(whole);
    /* The loops inside a mere handful of iterations are better off on their own. */
    if (heaviest->free & DIM(0) && piece_is_short(heaviest, 0, FEWEST_ROWS))
        return false;
    return !splits_as_written || plan_contraction(whole, (Scope){0}) || crosses_rows(heaviest);
}

static bool has_inexact_write(const Model *model)
{
    FOR_EACH (atom, model->atoms)
        FOR_EACH (use, atom->uses)
            if (use->is_write && use->access && !use->access->exact)
                return true;
    return false;
}

/* Whether the plan only runs the outermost loop in order, around what could be planned alone. */
static bool is_mere_wrapper(const Plan *plan)
{
    while (plan->kind == PLAN_SEQUENCE && plan->children.count == 1)
        plan = plan->children.at[0];
    return plan->kind == PLAN_LOOP && plan->technique == TECHNIQUE_NONE;
}

/* The plain splitter and the vectorizer do as well, and know more, where loops keep their order. */
static bool gains(const Plan *plan, bool splits_as_written)
{
    const unsigned waves = USING(WAVEFRONT) | USING(DIAMONDS);
    const unsigned deep = waves | USING(TILING) | USING(BLOCKING) | USING(SKEWING);
    unsigned techniques = plan_techniques(plan);

    if (!plan_shares_out(plan, part_heaviest(plan->part)->atom))
        return !splits_as_written && techniques & (deep | USING(INTERCHANGE));
    if (is_mere_wrapper(plan))
        return techniques & (deep | USING(PIVOT));
    if (splits_as_written)
        return techniques & (deep | USING(INTERCHANGE)) && !(techniques & waves);
    return techniques != 0;
}

static Expr *work_per_iteration(Table *table, const Loop *loop)
{
    return work_average(table, loop, work_of(table, loop->stmt->body, NULL, 0));
}

/* Tiles of very short rows, and batches of tiny products, are slower than the loops as written,
 * however many of them there are. */
static Expr *grain_of(const Plan *plan)
{
    Table *table = plan->part->model->table;
    Arena *arena = table->arena;
    unsigned techniques = plan_techniques(plan);
    Expr *work = work_of(table, table->nest->body, NULL, 0);
    const Contraction *c =
        techniques & USING(BLOCKING) ? plan_contraction(plan->part, (Scope){0}) : NULL;
    AxisList loops = part_loops(plan->part);

    if (c) {
        const Loop *batch = c->atom->loops[MIN(c->term, MIN(c->row, c->column))]->parent;
        if (!batch)
            return work;
        Expr *few = ir_binary(arena, OP_MUL, work_per_iteration(table, batch),
                              ir_long(arena, PRODUCTS_A_GRAIN));
        return ir_binary(arena, OP_MIN, few, work);
    }
    bool is_skewed = techniques & (USING(WAVEFRONT) | USING(DIAMONDS) | USING(SKEWING));
    return is_skewed && loops.count > 0 && axis_order(loops.at[0], plan->part) != ORDER_PARALLEL
               ? work_per_iteration(table, loops.at[0]->loop)
               : work;
}

static Schedule schedule_model(Model *model, bool splits_as_written)
{
    if (!model_slice(model) || !model_extract(model) || has_inexact_write(model) ||
        !model_expand(model))
        return (Schedule){0};
    model_find_dependences(model);
    const Part *whole = part_whole(model);
    if (model_failed(model) || !is_worth_planning(whole, splits_as_written))
        return (Schedule){0};
    const Plan *plan = plan_steps(whole);
    if (!gains(plan, splits_as_written) || !plan_check(plan))
        return (Schedule){0};
    Schedule schedule = {.summary = summarize(model->arena, plan), .grain = grain_of(plan)};
    schedule.body = plan_generate(plan);
    if (schedule.body)
        ir_append(model->arena, schedule.body, model->epilogue);
    return schedule;
}

Schedule schedule_nest(Table *table, const Licence *licence, bool splits_as_written)
{
    if (table->has_effects || (splits_as_written && table->loops.count < 2))
        return (Schedule){0};
    Model model = {.table = table, .arena = table->arena, .licence = licence};
    unsigned long outer_limit = isl_ctx_get_max_operations(table->isl);

    isl_ctx_set_max_operations(table->isl, OPERATION_LIMIT);
    isl_ctx_reset_operations(table->isl);
    Schedule schedule = schedule_model(&model, splits_as_written);
    model_free(&model);
    isl_ctx_reset_error(table->isl);
    isl_ctx_reset_operations(table->isl);
    isl_ctx_set_max_operations(table->isl, outer_limit);
    return schedule;
}
