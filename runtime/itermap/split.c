/* parcc_split: chooses a team for each call of a step, has round.c run it, and learns from its
 * time. A call that is too short to share, or that is coasting, goes straight to its kernel. */
#include "itermap/audition.h"
#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/region.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "itermap/spread.h"

#define SPLIT_PERIOD_NS 1000.0 /* see split_setup */

enum { SPLIT_UNKNOWN_WORK = 100000 }; /* for each iteration */

struct split_state {
    struct parcc_model model;
    struct parcc_history history;
    struct parcc_profile_entry *entry;
    long calls;    /* that have had a choice */
    long declined; /* its region's, at the last of those */
    bool auditioned;
};

/* The time that a team would spend on keeping groups of iterations together. Those a period apart
 * are dealt a few at a time, so ranks share cache lines in every period. A Group Table is expected
 * to serve for as many calls as there have been. */
static double split_setup(const struct parcc_call *call)
{
    const struct split_state *state = call->step->state;
    double count = (double)(call->iterations.end - call->iterations.first);
    if (call->period)
        return SPLIT_PERIOD_NS * count / (double)labs(call->period);
    if (!call->step->inspector)
        return 0;
    return parcc_groups_time(&call->history->groups, call->step, call->context, call->iterations,
                             !parcc_remote_holding) /
           (double)state->calls;
}

/* Returns the choice to report to, if one was made. */
static struct parcc_choice *split_choose(struct parcc_call *call, double work, bool known)
{
    struct split_state *state = call->step->state;
    struct parcc_model *model = &state->model;
    long count = call->iterations.end - call->iterations.first;
    struct parcc_choice *choice;
    call->team = PARCC_ONE_RANK;
    if (!parcc_task_name_kernel(&call->assignment.task, call->step) ||
        (count == 1 && !call->step->across) || !parcc_visit.demand.portable)
        return NULL;
    if (parcc_settings_override()) {
        int sites = parcc_fleet_size();
        call->team = (struct parcc_team){parcc_crew_size(), sites, parcc_crew_size() * sites};
        return NULL;
    }
    /* A wave of tiles: its times could not be compared, and its footprint is too wide to send. */
    if (!known && !call->step->inspector) {
        call->team = parcc_cost_widest_team();
        return NULL;
    }
    if (parcc_visit.reach == PARCC_CLUSTER && parcc_spread_choose(call, model, work))
        return NULL;
    choice = parcc_cost_choice(model, work);
    state->calls++;
    /* Or a team that lost once would have no second chance while the region runs as written. */
    parcc_choice_wait(choice, (double)(parcc_visit.demand.declined - state->declined));
    state->declined = parcc_visit.demand.declined;
    if (!choice->open)
        parcc_cost_plan_step(model, choice, &parcc_visit.demand, call->step, work,
                             split_setup(call));
    call->team = parcc_cost_team(choice->way);
    return choice;
}

static void split_profile(const struct parcc_call *call, double work, long time, double predicted)
{
    const struct split_state *state = call->step->state;
    struct parcc_profile_entry *entry = state->entry;
    enum parcc_verdict verdict = call->team.sites > 1     ? PARCC_ON_CLUSTER
                                 : call->team.members > 1 ? PARCC_ON_NODE
                                                          : PARCC_ON_ONE_RANK;
    parcc_profile_decide(entry, verdict, work, predicted, &state->model);
    parcc_profile_spend(entry, time, call->own_busy + call->merging);
    parcc_profile_count_ranks(entry, call->outcome.ranks);
    if (call->team.sites > 1)
        parcc_visit.charged = entry;
}

/* Only the first long call is an audition: slices never warm a team's caches, as the trials of a
 * repeated step do. Returns the choice, unless it is overruled. */
static struct parcc_choice *split_run(struct parcc_call *call, struct parcc_choice *choice,
                                      double work, double expected)
{
    struct split_state *state = call->step->state;
    double slowdown;
    if (!choice || state->auditioned || parcc_remote_holding ||
        !parcc_audition_is_due(call, expected)) {
        parcc_rounds_run(call, expected);
        return choice;
    }
    state->auditioned = true;
    slowdown = parcc_audition_run(call, expected);
    if (call->team.ranks > 1)
        return choice;
    parcc_choice_overrule(choice, (double)call->own_busy, work, slowdown);
    return NULL;
}

/* A region that has outlasted its estimate is expected to last as long again. */
static void split_tell_region(const struct parcc_call *call, double work)
{
    struct parcc_visit *visit = &parcc_visit;
    visit->timed_work += work;
    visit->demand.work = PARCC_MAX(visit->demand.work, visit->timed_work);
    visit->busy += call->outcome.busy;
    visit->merging += call->merging;
}

static void split_tell_choice(const struct parcc_call *call, struct parcc_choice *choice,
                              double work, long began, long ended)
{
    long count = call->iterations.end - call->iterations.first;
    bool complete = call->outcome.ranks >= PARCC_MIN(call->team.ranks, count);
    parcc_visit.unsettled |= !complete || choice->way != choice->best;
    parcc_choice_report(choice, began, ended, work, complete);
}

static void split_timed(struct parcc_call *call, double work)
{
    struct split_state *state = call->step->state;
    struct parcc_model *model = &state->model;
    long count = call->iterations.end - call->iterations.first;
    long began = parcc_os_nanoseconds(), ended;
    bool known = work >= 0;
    struct parcc_choice *choice;
    double alone, predicted;
    call->work = work = known ? PARCC_MAX(work, 1) : SPLIT_UNKNOWN_WORK * (double)count;
    choice = split_choose(call, work, known);
    alone = work * parcc_cost_rate(model, parcc_visit.demand.flags);
    predicted = choice ? work * choice->cost : alone / call->team.ranks;
    choice = split_run(call, choice, work, alone);
    ended = parcc_os_nanoseconds();
    parcc_cost_observe(model, work, call->outcome.busy, call->merging);
    if (parcc_visit.spread.sites > 1)
        parcc_spread_observe(call);
    if (state->entry)
        split_profile(call, work, ended - began, predicted);
    if (choice)
        split_tell_choice(call, choice, work, began, ended);
    if (known)
        split_tell_region(call, work);
}

static struct split_state *split_state_of(struct parcc_step *step)
{
    struct split_state *state = step->state;
    if (!state) {
        int error = errno;
        state = step->state = parcc_alloc(1, sizeof *state, true);
        state->entry = parcc_profile_entry(step->file, step->line);
        errno = error;
    }
    return state;
}

/* Whether a step is too short for even a look at the clock. */
static bool split_is_brief(struct parcc_step *step, double work)
{
    struct split_state *state = split_state_of(step);
    if (work < 0 || parcc_remote_holding || (step->flags & (PARCC_FIXED | PARCC_SPECULATIVE)))
        return false;
    if (work < (double)parcc_threshold) {
        if (state->entry)
            parcc_profile_count_small(state->entry);
        return true;
    }
    return !state->entry && parcc_cost_coasts(&state->model, work);
}

static void split_fully(struct parcc_step *step, void *context, long context_size,
                        struct parcc_run iterations, long period, double work)
{
    struct parcc_fp fp = parcc_fp_get();
    int error = errno;
    struct split_state *state = step->state;
    struct parcc_call call = {
        .step = step, .context = context, .iterations = iterations, .period = period};
    call.history = &state->history;
    call.assignment.context = context;
    call.assignment.task.context_size = context_size;
    call.assignment.task.fp = fp;
    split_timed(&call, work);
    parcc_visit.abandoned |= call.outcome.abandoned;
    fp.flags |= call.outcome.raised;
    parcc_fp_set(fp);
    errno = call.outcome.error ? call.outcome.error : error;
}

PARCC_SHARED void parcc_split(struct parcc_step *step, void *context, long context_size, long lower,
                              long upper, long period, double work)
{
    if (lower >= upper)
        return;
    if (split_is_brief(step, work))
        parcc_rounds_briefly(step, context, lower, upper);
    else
        split_fully(step, context, context_size, (struct parcc_run){lower, upper}, period, work);
}
