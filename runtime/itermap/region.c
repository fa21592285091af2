/* Entering and leaving regions. These leave errno and the floating-point flags as they were. */
#include "itermap/region.h"

#include "itermap/attempt.h"
#include "itermap/checkpoint.h"
#include "itermap/crew.h"
#include "itermap/ration.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "itermap/stage.h"
#include "shmdev/pin.h"
#include "shmdev/share.h"

enum { REGION_GUARD_BACKOFF = 200 }; /* operations to run unguarded for each nanosecond wasted */

/* What is known of a region's calls of one size. */
struct region_size {
    struct parcc_demand surveyed; /* at the last guard that passed, if any */
    struct parcc_ration ration;   /* until one has */
};

struct region_state {
    struct parcc_model model;
    struct parcc_memo memo;
    bool abandoned; /* its speculation has failed, and would be likely to again */
    struct region_size sizes[PARCC_SIZES];
    struct parcc_profile_entry *entry;
    bool passed; /* the last guard */
    /* The call being timed, in the region or in the original loop. */
    struct parcc_choice *choice; /* null if it is timed for the profile alone */
    bool original;
    double work;
    long began;
};

PARCC_SHARED int parcc_timing;
PARCC_SHARED struct parcc_visit parcc_visit;

static int region_lock;
static struct region_state *region_current;
static PARCC_VECTOR(void *) region_scratch;
static parcc_spans region_touched;
static const void *region_frames; /* where the runtime's part of the stack ends */

PARCC_SHARED bool parcc_region_close(void)
{
    return !__atomic_exchange_n(&region_lock, 1, __ATOMIC_ACQUIRE);
}

PARCC_SHARED void parcc_region_open(void)
{
    __atomic_store_n(&region_lock, 0, __ATOMIC_RELEASE);
}

static bool region_has_help(void)
{
    return parcc_crew_size() > 1 || parcc_remote_all_sites() > 1;
}

/* The cheap way out for a short loop that does best as it was written. */
static bool region_coasts(const struct parcc_region *region, double work)
{
    struct region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    struct parcc_choice *choice =
        state ? __atomic_load_n(&state->model.choices[parcc_cost_size(work)], __ATOMIC_ACQUIRE)
              : NULL;
    return choice && !state->entry && parcc_choice_coasts(choice);
}

static struct region_state *region_state_of(struct parcc_region *region)
{
    if (!region->state)
        __atomic_store_n(&region->state, parcc_alloc(1, sizeof *region_current, true),
                         __ATOMIC_RELEASE);
    return region->state;
}

/* The entry is made late, so that a region that only encloses others has none on one node. */
static struct parcc_profile_entry *region_entry(const struct parcc_region *region)
{
    struct region_state *state = region->state;
    if (!state->entry)
        state->entry = parcc_profile_entry(region->file, region->line);
    return state->entry;
}

static void region_report(struct region_state *state, bool typical)
{
    parcc_choice_report(state->choice, state->began, parcc_os_nanoseconds(), state->work, typical);
    state->choice = NULL;
}

static void region_start_original(const struct parcc_region *region)
{
    struct region_state *state = region->state;
    enum parcc_verdict verdict = state->choice || state->passed ? PARCC_DECLINED : PARCC_GUARDED;
    double rate = state->choice ? state->choice->cost : parcc_cost_rate(&state->model, 0);
    if (region_entry(region))
        parcc_profile_decide(state->entry, verdict, state->work, rate * state->work, &state->model);
    else if (!state->choice)
        return;
    state->original = true;
    __atomic_store_n(&parcc_timing, parcc_timing + 1, __ATOMIC_RELAXED);
    state->began = parcc_os_nanoseconds();
}

static void region_end_original(const struct parcc_region *region)
{
    struct region_state *state = region->state;
    long time = parcc_os_nanoseconds() - state->began;
    if (state->entry)
        parcc_profile_spend(state->entry, time, time);
    if (!(region->flags & PARCC_IMPROVED) && state->model.merge_rate == 0)
        parcc_cost_observe(&state->model, state->work, time, 0);
    if (state->choice)
        region_report(state, true);
    state->original = false;
    __atomic_store_n(&parcc_timing, parcc_timing - 1, __ATOMIC_RELAXED);
}

/* Tests the guard, and fills in what the footprint tells of the demand. `ration` may be null. */
static bool region_survey(const struct parcc_region *region, const void *context,
                          struct parcc_ration *ration, struct parcc_demand *demand)
{
    struct region_state *state = region->state;
    state->passed =
        ration ? parcc_rationed_guard(ration, demand->work * parcc_cost_rate(&state->model, 0),
                                      region, context, &state->memo, &region_touched)
               : parcc_guard(region, context, &state->memo, &region_touched);
    if (!state->passed)
        return false;
    if ((region->flags & PARCC_SPECULATIVE) &&
        !parcc_checkpoint_plan(parcc_guard_writes(), region->extents(), region_frames))
        return false;
    demand->portable = demand->portable && region_has_help() &&
                       parcc_stage_survey(&region_touched, &demand->staged_bytes);
    return true;
}

/* Surveys a call, and remembers it for planning others of its size without a guard. A guard that
 * fails is not tried again until its cost has become negligible. */
static bool region_survey_timed(const struct parcc_region *region, const void *context,
                                struct parcc_choice *choice, struct parcc_demand *demand)
{
    struct region_state *state = region->state;
    struct region_size *size = &state->sizes[parcc_cost_size(demand->work)];
    bool first = size->surveyed.work == 0, optional = !(region->flags & PARCC_REQUIRED);
    bool safe = region_survey(region, context, first && optional ? &size->ration : NULL, demand);
    demand->guard = parcc_os_nanoseconds() - state->began;
    if (!safe) {
        if (optional)
            choice->coast = (long)((double)demand->guard * REGION_GUARD_BACKOFF / demand->work);
        return false;
    }
    demand->bytes = size->surveyed.bytes;
    if (first && parcc_remote_sites() > 1) {
        parcc_spans_normalize(&region_touched);
        parcc_keep_mapped(&region_touched);
        demand->bytes = parcc_spans_bytes(&region_touched);
    }
    if (first) /* this guard is paid for, and the next may be remembered */
        demand->guard = 0;
    size->surveyed = *demand;
    return true;
}

/* Leaves the choice to report to in the state, unless the guard stands in the way. */
static enum parcc_reach region_choose(struct parcc_region *region, const void *context,
                                      struct parcc_demand *demand)
{
    struct region_state *state = region->state;
    struct parcc_choice *choice = parcc_cost_choice(&state->model, demand->work);
    struct parcc_demand *last = &state->sizes[parcc_cost_size(demand->work)].surveyed;
    bool first = last->work == 0;
    if (parcc_choice_coasts(choice)) /* and has come this far for the profile */
        return PARCC_ORIGINAL;
    state->began = parcc_os_nanoseconds();
    if (first && !region_survey_timed(region, context, choice, demand))
        return PARCC_ORIGINAL;
    if (!choice->open)
        parcc_cost_plan_region(&state->model, choice, last);
    if (choice->way != PARCC_ORIGINAL && !first &&
        !region_survey_timed(region, context, choice, demand))
        return PARCC_ORIGINAL;
    state->choice = choice;
    return choice->way;
}

static bool region_begin(struct parcc_region *region, const void *context, double work,
                         double serial, struct parcc_fp fp)
{
    struct parcc_visit *visit = &parcc_visit;
    struct region_state *state = region_current = region_state_of(region);
    *visit = (struct parcc_visit){.demand = {.work = PARCC_MAX(work, 1),
                                             .serial = serial,
                                             .flags = region->flags,
                                             .portable = !parcc_fp_traps(fp)}};
    if ((region->flags & PARCC_SPREAD) && parcc_remote_all_sites() < 2)
        return false;
    if (state->original) /* it was left by a jump, or is still running */
        region_end_original(region);
    state->work = visit->demand.work;
    if (state->abandoned || (!visit->demand.portable && !(region->flags & PARCC_REQUIRED)))
        visit->reach = PARCC_ORIGINAL;
    else if (!parcc_settings_override())
        visit->reach = region_choose(region, context, &visit->demand);
    else if (region_survey(region, context, NULL, &visit->demand))
        visit->reach = PARCC_CLUSTER;
    if (visit->reach == PARCC_ORIGINAL)
        region_start_original(region);
    return visit->reach != PARCC_ORIGINAL;
}

/* Out of line, so that coasting saves no registers. */
static __attribute__((__noinline__)) bool
region_try(struct parcc_region *region, const void *context, double work, double serial)
{
    struct parcc_fp fp;
    bool entered;
    int error;
    if (!parcc_region_close())
        return false;
    region_frames = __builtin_dwarf_cfa();
    error = errno;
    fp = parcc_fp_get();
    parcc_stage_hold();
    entered = region_begin(region, context, work, serial, fp);
    if (entered) {
        parcc_pin_return();
        parcc_share_prepare(region_touched.items, region_touched.count, work + serial);
    } else {
        parcc_stage_release();
        parcc_region_open();
    }
    parcc_fp_set(fp);
    errno = error;
    if (entered && (region->flags & PARCC_SPECULATIVE))
        parcc_checkpoint_save();
    return entered;
}

PARCC_SHARED int parcc_enter(struct parcc_region *region, const void *context, double work,
                             double serial)
{
    return !region_coasts(region, work) && region_try(region, context, work, serial);
}

/* A call that is not being timed never came to parcc_enter, as a rule for being small. */
static void region_conclude(struct parcc_region *region)
{
    struct parcc_fp fp = parcc_fp_get();
    int error = errno;
    if (region_state_of(region)->original)
        region_end_original(region);
    else if (!(region->flags & PARCC_SPREAD) && region_entry(region))
        parcc_profile_count_small(region_entry(region));
    errno = error;
    parcc_fp_set(fp);
}

PARCC_SHARED void parcc_original_done(struct parcc_region *region)
{
    struct region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    bool timed = state && __atomic_load_n(&state->original, __ATOMIC_RELAXED);
    if (!timed && state && state->entry) {
        parcc_profile_count_small(state->entry);
    } else if ((timed || parcc_settings.profile) && parcc_region_close()) {
        region_conclude(region);
        parcc_region_open();
    }
}

/* Brings back what `access` names, or everything. */
static void region_fetch(const struct parcc_access *access)
{
    int error = errno;
    struct parcc_fp fp = parcc_fp_get();
    if (access)
        parcc_remote_claim(access);
    else
        fp.flags |= parcc_remote_recall();
    if (parcc_visit.charged)
        parcc_profile_spend(parcc_visit.charged, parcc_traffic.time, 0);
    parcc_fp_set(fp);
    errno = error;
}

PARCC_SHARED void parcc_claim(parcc_footprint_fn *footprint, const void *context)
{
    static struct parcc_access access;
    if (!parcc_remote_holding)
        return;
    parcc_access_find(&access, footprint, context, PARCC_ONE_RUN(0, 1), PARCC_ALL_BOXES);
    region_fetch(&access);
}

PARCC_SHARED void *parcc_scratch(long size)
{
    char *memory = *PARCC_PUSH(region_scratch) = parcc_alloc(size, 1, false);
    struct parcc_demand *demand = &parcc_visit.demand;
    region_touched.count = 0;
    parcc_spans_add(&region_touched, (uintptr_t)memory, (uintptr_t)memory + size);
    demand->portable =
        demand->portable && parcc_stage_survey(&region_touched, &demand->staged_bytes);
    return memory;
}

PARCC_SHARED int parcc_leave(void)
{
    const struct parcc_visit *visit = &parcc_visit;
    bool abandoned = visit->abandoned;
    if (parcc_remote_holding)
        region_fetch(NULL);
    while (region_scratch.count > 0)
        parcc_release(region_scratch.items[--region_scratch.count]);
    if (region_current->choice) {
        struct parcc_fp fp = parcc_fp_get();
        if (visit->timed_work > 0)
            parcc_cost_observe(&region_current->model, visit->timed_work, visit->busy,
                               visit->merging);
        region_current->began += visit->excused;
        region_report(region_current, !visit->unsettled);
        parcc_fp_set(fp);
    }
    parcc_attempts_end();
    if (abandoned) {
        parcc_checkpoint_restore();
        region_current->abandoned = !parcc_settings.force;
    }
    parcc_stage_release();
    parcc_region_open();
    return !abandoned;
}
