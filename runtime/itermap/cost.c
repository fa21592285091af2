/* The predicting half of the cost model. The constants decide a loop's first call and the order of
 * its trials. After that, every way that has run is judged by its times. */
#include "itermap/cost.h"

#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/spread.h"

/* In nanoseconds. */
#define COST_OPERATION 0.25
#define COST_IMPROVED_OPERATION 0.05
#define COST_ENTRY 100.0 /* of a region */
#define COST_FORK 400.0
#define COST_GUEST 100.0
#define COST_LONG_CALL 5e4 /* whose trials are dear */
#define COST_STAGED_BYTE 1.0
#define COST_SAVED_BYTE 0.1
#define COST_FRESH_BYTE 1.0 /* the first touch of a page */

/* Just enough to try vectors first: the C compiler may have vectorized the original too. */
#define COST_SCALAR_PENALTY 1.1

PARCC_SHARED struct parcc_choice *parcc_cost_choice(struct parcc_model *model, double work)
{
    struct parcc_choice **choice = &model->choices[parcc_cost_size(work)];
    if (!*choice)
        __atomic_store_n(choice, parcc_alloc(1, sizeof **choice, true), __ATOMIC_RELEASE);
    return *choice;
}

/* A preempted call can only be too slow, so a rate falls at once and rises by degrees. */
PARCC_SHARED void parcc_cost_observe(struct parcc_model *model, double work, long busy,
                                     long merging)
{
    double rate = (double)busy / work;
    if (busy > 0)
        model->rate = model->rate > 0 ? PARCC_MIN(rate, 1.5 * model->rate) : rate;
    model->merge_rate = (double)merging / work;
}

PARCC_SHARED double parcc_cost_rate(const struct parcc_model *model, int flags)
{
    if (model->rate > 0)
        return model->rate;
    return flags & PARCC_IMPROVED ? COST_IMPROVED_OPERATION : COST_OPERATION;
}

/* After one rank come up to three teams, a factor of 4 apart, of which the last has every core. */
static int cost_teams(void)
{
    int cores = parcc_crew_cores();
    return 1 + (cores > 1) + (cores / 4 > 1) + (cores / 16 > 1);
}

PARCC_SHARED struct parcc_team parcc_cost_team(int way)
{
    int members = way ? parcc_crew_cores() >> 2 * PARCC_MAX(cost_teams() - 1 - way, 0) : 1;
    return (struct parcc_team){members, 1, members};
}

PARCC_SHARED struct parcc_team parcc_cost_widest_team(void)
{
    return parcc_cost_team(cost_teams() - 1);
}

static double cost_latency(struct parcc_team team)
{
    return team.members > 1 ? COST_FORK + COST_GUEST * team.members : 0;
}

/* Merging overlaps with computing, but only rank 0 can do it. */
static double cost_on_team(const struct parcc_model *model, const struct parcc_demand *demand,
                           double work, struct parcc_team team)
{
    double rate = (parcc_cost_rate(model, demand->flags) + model->merge_rate) / team.ranks;
    return work * PARCC_MAX(rate, model->merge_rate) + cost_latency(team) +
           (team.members > 1 ? COST_STAGED_BYTE * (double)demand->staged_bytes : 0);
}

/* Where merging is much of the time, the original may well run at that speed: it does the same
 * chain of operations, and computes their operands in the chain's shadow. */
static double cost_original_rate(const struct parcc_model *model, int flags)
{
    double rate = parcc_cost_rate(model, flags);
    if (model->merge_rate > rate / 8)
        return model->merge_rate;
    return flags & PARCC_IMPROVED ? PARCC_MAX(2 * rate, COST_OPERATION) : rate;
}

static double cost_on_node(const struct parcc_model *model, const struct parcc_demand *demand)
{
    double alone = cost_on_team(model, demand, demand->work, PARCC_ONE_RANK);
    double shared = cost_on_team(model, demand, demand->work, parcc_cost_widest_team());
    return demand->portable ? PARCC_MIN(alone, shared) : alone;
}

static bool cost_is_vectorized(int flags)
{
    return (flags & PARCC_VECTORIZED) && parcc_vector_level() > 0;
}

/* The rate of vectors says little of the original, which may be many times slower. A short call can
 * afford to find out; for a long one it is taken to be scalar. */
static double cost_as_written(const struct parcc_model *model, const struct parcc_demand *demand)
{
    double rate = cost_original_rate(model, demand->flags);
    if (!cost_is_vectorized(demand->flags))
        return rate;
    return COST_SCALAR_PENALTY *
           (rate * demand->work > COST_LONG_CALL ? PARCC_MAX(rate, COST_OPERATION) : rate);
}

/* What a region adds to its steps, wherever they run. */
static double cost_overhead(const struct parcc_model *model, const struct parcc_demand *demand)
{
    double serial = demand->serial * PARCC_MIN(parcc_cost_rate(model, 0), COST_OPERATION);
    double saving =
        (double)demand->saved_bytes * (COST_SAVED_BYTE + COST_FRESH_BYTE / (double)model->plans);
    return COST_ENTRY + (double)demand->guard + serial + saving;
}

PARCC_SHARED void parcc_cost_plan_region(struct parcc_model *model, struct parcc_choice *choice,
                                         const struct parcc_demand *demand)
{
    double predicted[] = {-1, -1, -1}, node = cost_on_node(model, demand), cluster = -1;
    model->plans++;
    if (!(demand->flags & PARCC_REQUIRED))
        predicted[PARCC_ORIGINAL] = cost_as_written(model, demand);
    predicted[PARCC_NODE] = (cost_overhead(model, demand) + node) / demand->work;
    if (demand->portable && parcc_fleet_fit() > 1)
        cluster = parcc_spread_predict(model, demand, node);
    if (cluster >= 0)
        predicted[PARCC_CLUSTER] = (cost_overhead(model, demand) + cluster) / demand->work;
    parcc_choice_open(choice, predicted, PARCC_LENGTH(predicted));
}

/* Whether the step on one rank is just the loop as written, which its region tries anyway. */
static bool cost_is_original(const struct parcc_demand *demand, const struct parcc_step *step,
                             double work)
{
    return work == demand->work && !(demand->flags & (PARCC_IMPROVED | PARCC_REQUIRED)) &&
           !cost_is_vectorized(demand->flags) && (step->fused || !(step->flags & PARCC_ORDERED));
}

/* Trials of a long step are dear, so it leaves the original to its region if it can. */
PARCC_SHARED void parcc_cost_plan_step(const struct parcc_model *model, struct parcc_choice *choice,
                                       const struct parcc_demand *demand,
                                       const struct parcc_step *step, double work, double setup)
{
    double predicted[PARCC_WAYS];
    int way, count = cost_teams();
    predicted[0] = step->fused ? cost_original_rate(model, 0)
                               : cost_on_team(model, demand, work, PARCC_ONE_RANK) / work;
    for (way = 1; way < count; way++)
        predicted[way] = (cost_on_team(model, demand, work, parcc_cost_team(way)) + setup) / work;
    if (count > 1 && setup == 0 && choice->ways[0].work == 0 &&
        predicted[0] * work > COST_LONG_CALL && cost_is_original(demand, step, work))
        predicted[0] = -1;
    parcc_choice_open(choice, predicted, count);
}

static double cost_predicted_break_even(const struct parcc_model *model)
{
    struct parcc_team team = cost_teams() > 1 ? parcc_cost_team(1) : (struct parcc_team){1, 2, 2};
    double latency = team.sites > 1 ? parcc_fleet_link().round_trip : cost_latency(team);
    return latency / (parcc_cost_rate(model, 0) * (1 - 1.0 / team.ranks));
}

/* The prediction, but above the sizes at which splitting has lost, and not above one that won. */
PARCC_SHARED double parcc_cost_break_even(const struct parcc_model *model)
{
    double work, least = 1, threshold = (double)PARCC_MAX(parcc_threshold, 0);
    int size;
    if (cost_teams() == 1 && parcc_fleet_fit() == 1)
        return 0;
    work = PARCC_MAX(cost_predicted_break_even(model), threshold);
    for (size = 0; size < PARCC_SIZES; size++, least *= 2) {
        const struct parcc_choice *choice = model->choices[size];
        if (choice && choice->best > 0)
            return PARCC_MIN(work, PARCC_MAX(least, threshold));
        if (choice && choice->ways[1].work > 0)
            work = PARCC_MAX(work, 2 * least);
    }
    return work;
}
