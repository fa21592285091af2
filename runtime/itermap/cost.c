/* The predicting half of the cost model. The constants only order the first trials: every way that
 * is used gets measured. */
#include "itermap/cost.h"

#include "itermap/crew.h"
#include "itermap/remote.h"
#include "itermap/spread.h"

/* Only enough to try a vectorized region first: the compiler may have vectorized the original too.
 */
#define COST_SCALAR_PENALTY 1.1

/* In nanoseconds. */
#define COST_OPERATION 0.25
#define COST_IMPROVED_OPERATION 0.05
#define COST_ENTRY 100.0
#define COST_FORK 400.0
#define COST_GUEST 100.0
#define COST_LONG_STEP 5e4
#define COST_STAGED_BYTE 1.0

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

static struct {
    int count;
    struct parcc_team teams[PARCC_WAYS];
} cost_ladder;

/* One rank, then up to three teams on this node, a factor of 4 apart. */
static void cost_build_ladder(void)
{
    int cores = parcc_crew_cores(), divisor;
    cost_ladder.teams[cost_ladder.count++] = PARCC_ONE_RANK;
    for (divisor = 16; divisor > 0; divisor /= 4)
        if (cores / divisor > 1)
            cost_ladder.teams[cost_ladder.count++] =
                (struct parcc_team){cores / divisor, 1, cores / divisor};
}

static int cost_teams(void)
{
    if (!cost_ladder.count)
        cost_build_ladder();
    return cost_ladder.count;
}

PARCC_SHARED struct parcc_team parcc_cost_team(int way)
{
    return cost_ladder.teams[way];
}

PARCC_SHARED struct parcc_team parcc_cost_widest_team(void)
{
    return cost_ladder.teams[cost_teams() - 1];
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

PARCC_SHARED void parcc_cost_plan_region(struct parcc_model *model, struct parcc_choice *choice,
                                         const struct parcc_demand *demand)
{
    double fixed = COST_ENTRY + (double)demand->guard + demand->serial * COST_OPERATION;
    double predicted[] = {-1, -1, -1}, cluster = -1;
    model->plans++;
    if (!(demand->flags & PARCC_REQUIRED))
        predicted[PARCC_ORIGINAL] = cost_original_rate(model, demand->flags);
    predicted[PARCC_NODE] = (fixed + cost_on_node(model, demand)) / demand->work;
    if ((demand->flags & PARCC_VECTORIZED) && predicted[PARCC_ORIGINAL] > 0 &&
        parcc_vector_level() > 0)
        predicted[PARCC_ORIGINAL] *= COST_SCALAR_PENALTY;
    if (demand->portable && parcc_remote_sites() > 1)
        cluster = parcc_spread_predict(model, demand, cost_on_node(model, demand));
    if (cluster >= 0)
        predicted[PARCC_CLUSTER] = (fixed + cluster) / demand->work;
    parcc_choice_open(choice, predicted, PARCC_LENGTH(predicted));
}

PARCC_SHARED void parcc_cost_plan_step(const struct parcc_model *model, struct parcc_choice *choice,
                                       const struct parcc_demand *demand, double work, bool fused,
                                       double setup)
{
    double predicted[PARCC_WAYS];
    int way, count = cost_teams();
    for (way = 0; way < count; way++)
        predicted[way] =
            (cost_on_team(model, demand, work, parcc_cost_team(way)) + (way ? setup : 0)) / work;
    if (fused)
        predicted[0] = cost_original_rate(model, 0);
    /* A long step that is its whole region is, on one rank, the original, which the region tries.
     */
    if (count > 1 && choice->ways[0].work == 0 && setup == 0 && work == demand->work &&
        predicted[0] * work > COST_LONG_STEP &&
        !(demand->flags & (PARCC_IMPROVED | PARCC_REQUIRED)))
        predicted[0] = -1;
    parcc_choice_open(choice, predicted, count);
}

static double cost_predicted_break_even(const struct parcc_model *model)
{
    struct parcc_team team = cost_teams() > 1 ? parcc_cost_team(1) : (struct parcc_team){1, 2, 2};
    double latency = team.sites > 1 ? parcc_remote_link().round_trip : cost_latency(team);
    return latency / (parcc_cost_rate(model, 0) * (1 - 1.0 / team.ranks));
}

/* The prediction, but above the sizes at which splitting has lost, and not above one that won. */
PARCC_SHARED double parcc_cost_break_even(const struct parcc_model *model)
{
    double work, least = 1, threshold = (double)PARCC_MAX(parcc_threshold, 0);
    int size;
    if (cost_teams() == 1 && parcc_remote_sites() == 1)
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
