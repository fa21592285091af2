/* The scheduler's phases: model, plan, check, generate. */
#include "Transform/schedule.h"

#include "Transform/schedule/plan.h"

#include <isl/ctx.h>

/* For all phases on one nest. isl counts allocations and simplex pivots, so load has no say. */
enum { OPERATION_LIMIT = 20000000 };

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

/* Loops that run in parallel as they stand are better left to the plain splitter. */
static bool gains(const Plan *plan, bool splits_as_written)
{
    const unsigned parallelizing = 1U << TECHNIQUE_PIVOT | 1U << TECHNIQUE_DISTRIBUTION;
    bool shares_out = plan_shares_out(plan, part_heaviest(plan->part)->atom);
    unsigned techniques = plan_techniques(plan);

    if (splits_as_written)
        return shares_out && techniques & ~parallelizing;
    return shares_out ? techniques != 0 : (techniques & ~parallelizing) != 0;
}

static Stmt *schedule_model(Model *model, bool splits_as_written, const char **summary)
{
    if (!model_slice(model) || !model_extract(model) || !model_expand(model))
        return NULL;
    model_find_dependences(model);
    const Part *whole = part_whole(model);
    if (model_failed(model))
        return NULL;
    const Plan *plan = plan_steps(whole);
    if (!gains(plan, splits_as_written) || !plan_check(plan))
        return NULL;
    *summary = summarize(model->arena, plan);
    Stmt *code = plan_generate(plan);
    if (code)
        ir_append(model->arena, code, model->epilogue);
    return code;
}

Stmt *schedule_nest(Table *table, const Licence *licence, bool splits_as_written,
                    const char **summary)
{
    if (table->has_effects || (splits_as_written && table->loops.count < 2))
        return NULL;
    Model model = {.table = table, .arena = table->arena, .licence = licence};
    unsigned long outer_limit = isl_ctx_get_max_operations(table->isl);

    isl_ctx_set_max_operations(table->isl, OPERATION_LIMIT);
    isl_ctx_reset_operations(table->isl);
    Stmt *code = schedule_model(&model, splits_as_written, summary);
    model_free(&model);
    isl_ctx_reset_error(table->isl);
    isl_ctx_reset_operations(table->isl);
    isl_ctx_set_max_operations(table->isl, outer_limit);
    return code;
}
