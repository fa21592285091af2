/* The guard runs before every call that enters. It also runs at the first call of each size, as a
 * survey: predictions need to know what the footprint is like, and what the guard itself costs. */
#include "itermap/reach.h"

#include "itermap/checkpoint.h"
#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/profile.h"
#include "itermap/ration.h"
#include "itermap/settings.h"
#include "itermap/stage.h"

enum { REACH_GUARD_BACKOFF = 200 }; /* operations to run unguarded for each nanosecond wasted */

/* What is known of a region's calls of one size. */
struct reach_size {
    struct parcc_demand surveyed; /* at the last guard that passed, if any */
    struct parcc_ration ration;   /* until one has */
};

struct reach_state {
    struct parcc_model model;
    struct reach_size sizes[PARCC_SIZES];
    struct parcc_memo memo;
    struct parcc_profile_entry *entry;
    long declined;  /* as in parcc_demand */
    bool passed;    /* the last guard */
    bool abandoned; /* its speculation has failed, and would be likely to again */

    /* The call being timed. */
    struct parcc_choice *choice; /* null if it is timed for the profile alone */
    bool original;
    double work;
    long began;
};

PARCC_SHARED int parcc_timing;

static struct reach_state *reach_state_of(struct parcc_region *region)
{
    if (!region->state)
        __atomic_store_n(&region->state, parcc_alloc(1, sizeof(struct reach_state), true),
                         __ATOMIC_RELEASE);
    return region->state;
}

/* The entry is made late, so that a region that only encloses others has none on one node. */
static struct parcc_profile_entry *reach_entry(const struct parcc_region *region)
{
    struct reach_state *state = region->state;
    if (!state->entry)
        state->entry = parcc_profile_entry(region->file, region->line);
    return state->entry;
}

/* Learning. */

static void reach_stop_clock(struct reach_state *state, bool typical)
{
    parcc_choice_report(state->choice, state->began, parcc_os_nanoseconds(), state->work, typical);
    state->choice = NULL;
}

PARCC_SHARED void parcc_reach_report(const struct parcc_region *region,
                                     struct parcc_experience experience)
{
    struct reach_state *state = region->state;
    state->abandoned = experience.abandoned && !parcc_settings.force;
    if (!state->choice)
        return;
    if (experience.work > 0)
        parcc_cost_observe(&state->model, experience.work, experience.busy, experience.merging);
    state->began += experience.excused;
    reach_stop_clock(state, experience.typical);
}

static void reach_start_original(const struct parcc_region *region)
{
    struct reach_state *state = region->state;
    enum parcc_verdict verdict = state->choice || state->passed ? PARCC_DECLINED : PARCC_GUARDED;
    double rate = state->choice ? state->choice->cost : parcc_cost_rate(&state->model, 0);
    if (reach_entry(region))
        parcc_profile_decide(state->entry, verdict, state->work, rate * state->work, &state->model);
    else if (!state->choice)
        return;
    state->original = true;
    __atomic_store_n(&parcc_timing, parcc_timing + 1, __ATOMIC_RELAXED);
    state->began = parcc_os_nanoseconds();
}

/* The original's rate predicts the kernels', unless they are different code. */
static void reach_end_original(const struct parcc_region *region)
{
    struct reach_state *state = region->state;
    long time = parcc_os_nanoseconds() - state->began;
    if (state->entry)
        parcc_profile_spend(state->entry, time, time);
    if (!(region->flags & PARCC_IMPROVED) && state->model.merge_rate == 0)
        parcc_cost_observe(&state->model, state->work, time, 0);
    if (state->choice) {
        state->declined += time;
        reach_stop_clock(state, true);
    }
    state->original = false;
    __atomic_store_n(&parcc_timing, parcc_timing - 1, __ATOMIC_RELAXED);
}

/* A call that is not being timed was turned away at its site, and only the profile counts it. */
PARCC_SHARED bool parcc_reach_awaits_original(const struct parcc_region *region)
{
    struct reach_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    if (state && __atomic_load_n(&state->original, __ATOMIC_RELAXED))
        return true;
    if (!state || !state->entry)
        return parcc_settings.profile != NULL;
    parcc_profile_count_small(state->entry);
    return false;
}

PARCC_SHARED void parcc_reach_report_original(struct parcc_region *region)
{
    if (reach_state_of(region)->original)
        reach_end_original(region);
    else if (!(region->flags & PARCC_SPREAD) && reach_entry(region))
        parcc_profile_count_small(reach_entry(region));
}

/* Choosing. */

PARCC_SHARED bool parcc_reach_coasts(const struct parcc_region *region, double work)
{
    struct reach_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    return state && !state->entry && parcc_cost_coasts(&state->model, work);
}

/* Tests the guard, and fills in what the footprint tells of the demand. `ration` may be null. */
static bool reach_guard(const struct parcc_request *request, struct parcc_ration *ration)
{
    const struct parcc_region *region = request->region;
    struct reach_state *state = region->state;
    struct parcc_demand *demand = request->demand;
    state->passed =
        ration ? parcc_rationed_guard(ration, demand->work * parcc_cost_rate(&state->model, 0),
                                      region, request->context, &state->memo, request->touched)
               : parcc_guard(region, request->context, &state->memo, request->touched);
    if (!state->passed)
        return false;
    if ((region->flags & PARCC_SPECULATIVE) &&
        !parcc_checkpoint_plan(parcc_guard_writes(), region->extents(), request->frames,
                               &demand->saved_bytes))
        return false;
    demand->portable = demand->portable && (parcc_crew_size() > 1 || parcc_fleet_size() > 1) &&
                       parcc_stage_survey(request->touched, &demand->staged_bytes);
    return true;
}

/* Only other nodes make this worth the sorting. */
static long reach_footprint_bytes(parcc_spans *touched)
{
    if (parcc_fleet_fit() < 2)
        return 0;
    parcc_spans_normalize(touched);
    parcc_keep_mapped(touched);
    return parcc_spans_bytes(touched);
}

/* Tests the guard, and keeps the demand for planning other calls of this size. A guard that fails
 * is not tried again until its cost has become negligible. */
static bool reach_survey(const struct parcc_request *request, struct parcc_choice *choice,
                         struct reach_size *size)
{
    const struct reach_state *state = request->region->state;
    struct parcc_demand *demand = request->demand;
    bool first = size->surveyed.work == 0, optional = !(demand->flags & PARCC_REQUIRED);
    bool safe = reach_guard(request, first && optional ? &size->ration : NULL);
    long time = parcc_os_nanoseconds() - state->began;
    if (!safe) {
        if (optional)
            choice->coast = (long)((double)time * REACH_GUARD_BACKOFF / demand->work);
        return false;
    }
    demand->guard = first ? 0 : time; /* the first is paid for, and may be remembered */
    demand->bytes = first ? reach_footprint_bytes(request->touched) : size->surveyed.bytes;
    size->surveyed = *demand;
    return true;
}

/* Leaves the choice to report to in the state, unless the guard stands in the way. */
static enum parcc_reach reach_by_cost(const struct parcc_request *request)
{
    struct reach_state *state = request->region->state;
    struct parcc_choice *choice = parcc_cost_choice(&state->model, state->work);
    struct reach_size *size = &state->sizes[parcc_cost_size(state->work)];
    bool first = size->surveyed.work == 0;
    if (parcc_choice_coasts(choice)) /* and has come this far for the profile */
        return PARCC_ORIGINAL;
    state->began = parcc_os_nanoseconds();
    if (first && !reach_survey(request, choice, size))
        return PARCC_ORIGINAL;
    if (!choice->open)
        parcc_cost_plan_region(&state->model, choice, &size->surveyed);
    if (!first && choice->way != PARCC_ORIGINAL && !reach_survey(request, choice, size))
        return PARCC_ORIGINAL;
    state->choice = choice;
    return choice->way;
}

/* The stay weighs the costs of all its regions together, but a doubtful one must earn its place. */
static enum parcc_reach reach_for_stay(const struct parcc_request *request)
{
    struct reach_state *state = request->region->state;
    struct parcc_choice *choice = parcc_cost_choice(&state->model, state->work);
    if (request->demand->flags & PARCC_DOUBTFUL) {
        request->demand->flags |= PARCC_SPREAD; /* so that moving the data is not its to pay */
        return reach_by_cost(request) == PARCC_ORIGINAL ? PARCC_ORIGINAL : PARCC_CLUSTER;
    }
    if (!state->passed && parcc_choice_coasts(choice))
        return PARCC_ORIGINAL;
    state->began = parcc_os_nanoseconds();
    return reach_survey(request, choice, &state->sizes[parcc_cost_size(state->work)])
               ? PARCC_CLUSTER
               : PARCC_ORIGINAL;
}

static enum parcc_reach reach_decide(const struct parcc_request *request)
{
    const struct reach_state *state = request->region->state;
    const struct parcc_demand *demand = request->demand;
    if (state->abandoned || (!demand->portable && !(demand->flags & PARCC_REQUIRED)))
        return PARCC_ORIGINAL;
    if (parcc_settings_override())
        return reach_guard(request, NULL) ? PARCC_CLUSTER : PARCC_ORIGINAL;
    return request->stays ? reach_for_stay(request) : reach_by_cost(request);
}

PARCC_SHARED enum parcc_reach parcc_reach_choose(const struct parcc_request *request)
{
    struct parcc_region *region = request->region;
    struct reach_state *state = reach_state_of(region);
    enum parcc_reach reach;
    if ((region->flags & PARCC_SPREAD) && parcc_fleet_size() < 2)
        return PARCC_ORIGINAL;
    if (state->original) /* it was left by a jump, or is still running */
        reach_end_original(region);
    state->work = request->demand->work;
    request->demand->declined = state->declined;
    if ((reach = reach_decide(request)) == PARCC_ORIGINAL)
        reach_start_original(region);
    return reach;
}
