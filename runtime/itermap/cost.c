/* The predicting half of the cost model. The constants only order the first trials: every way that
 * is used gets measured. */
#include "itermap/cost.h"

#include "itermap/crew.h"
#include "itermap/remote.h"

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
#define COST_UNCACHED_BYTE 0.15 /* what the link's speed, measured in cache, leaves out */
#define COST_FRESH_BYTE 1.0     /* the first touch of a mirror's page, which later calls share */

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
    int count, on_node;
    struct parcc_team teams[PARCC_WAYS];
} cost_ladder;

/* One rank, then up to three teams on this node and four across nodes, a factor of 4 apart. */
static void cost_build_ladder(void)
{
    int cores = parcc_crew_cores(), sites = parcc_remote_sites(), divisor;
    cost_ladder.teams[cost_ladder.count++] = (struct parcc_team){1, 1, 1};
    for (divisor = 16; divisor > 0; divisor /= 4)
        if (cores / divisor > 1)
            cost_ladder.teams[cost_ladder.count++] =
                (struct parcc_team){cores / divisor, 1, cores / divisor};
    cost_ladder.on_node = cost_ladder.count;
    for (divisor = 64; divisor > 0; divisor /= 4)
        if (sites / divisor > 1)
            cost_ladder.teams[cost_ladder.count++] =
                (struct parcc_team){cores, sites / divisor, parcc_remote_cores(sites / divisor)};
}

static int cost_teams(enum parcc_reach reach)
{
    if (!cost_ladder.count)
        cost_build_ladder();
    return reach == PARCC_CLUSTER ? cost_ladder.count : cost_ladder.on_node;
}

PARCC_SHARED struct parcc_team parcc_cost_team(int way)
{
    return cost_ladder.teams[way];
}

PARCC_SHARED struct parcc_team parcc_cost_widest_team(enum parcc_reach reach)
{
    return cost_ladder.teams[cost_teams(reach) - 1];
}

static double cost_latency(struct parcc_team team)
{
    return (team.members > 1 ? COST_FORK + COST_GUEST * team.members : 0) +
           (team.sites > 1 ? parcc_remote_link().round_trip * team.sites : 0);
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
    double alone = cost_on_team(model, demand, demand->work, (struct parcc_team){1, 1, 1});
    double shared = cost_on_team(model, demand, demand->work, parcc_cost_widest_team(PARCC_NODE));
    return demand->portable ? PARCC_MIN(alone, shared) : alone;
}

/* The other nodes' share of the footprint moves once in a call. `calls` share the fresh pages. */
static double cost_of_moving(const struct parcc_demand *demand, struct parcc_team team, long calls)
{
    double away = (double)demand->bytes * (1 - (double)team.members / team.ranks);
    return away * (parcc_remote_link().byte + COST_UNCACHED_BYTE + COST_FRESH_BYTE / (double)calls);
}

/* Trying other nodes is dear, so it must be predicted to pay, and by a wide margin if the rate is
 * only a guess. A time loop leaves that to its steps, which will have measured theirs. */
static double cost_on_cluster(const struct parcc_model *model, const struct parcc_demand *demand)
{
    struct parcc_team everyone = parcc_cost_widest_team(PARCC_CLUSTER);
    double computing = cost_on_team(model, demand, demand->work, everyone);
    double moving =
        demand->flags & PARCC_SPREAD ? 0 : cost_of_moving(demand, everyone, model->plans);
    double margin = parcc_cost_rate(model, demand->flags) / parcc_cost_rate(model, PARCC_IMPROVED);
    return computing + margin * moving < cost_on_node(model, demand) ? computing + moving : -1;
}

/* The steps of a time loop share the first scatter in proportion to their work. */
static void cost_add_scatter(const struct parcc_demand *demand, double *predicted)
{
    int way;
    for (way = cost_ladder.on_node; way < cost_ladder.count && !parcc_remote_holding; way++)
        predicted[way] += cost_of_moving(demand, parcc_cost_team(way), 1) / demand->work;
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
        cluster = cost_on_cluster(model, demand);
    if (cluster >= 0)
        predicted[PARCC_CLUSTER] = (fixed + cluster) / demand->work;
    parcc_choice_open(choice, predicted, PARCC_LENGTH(predicted));
}

PARCC_SHARED void parcc_cost_plan_step(const struct parcc_model *model, struct parcc_choice *choice,
                                       const struct parcc_demand *demand, enum parcc_reach reach,
                                       double work, bool fused, double setup)
{
    double predicted[PARCC_WAYS];
    int way, count = cost_teams(reach);
    for (way = 0; way < count; way++)
        predicted[way] =
            (cost_on_team(model, demand, work, parcc_cost_team(way)) + (way ? setup : 0)) / work;
    if (reach == PARCC_CLUSTER)
        choice->toll = cost_of_moving(demand, parcc_cost_widest_team(reach), 1);
    if (reach == PARCC_CLUSTER && (demand->flags & PARCC_SPREAD))
        cost_add_scatter(demand, predicted);
    if (fused)
        predicted[0] = cost_original_rate(model, 0);
    /* A long step that is its whole region is, on one rank, the original, which the region tries.
     */
    if (count > 1 && setup == 0 && work == demand->work && predicted[0] * work > COST_LONG_STEP &&
        !(demand->flags & (PARCC_IMPROVED | PARCC_REQUIRED)))
        predicted[0] = -1;
    parcc_choice_open(choice, predicted, count);
}

PARCC_SHARED double parcc_cost_break_even(const struct parcc_model *model)
{
    struct parcc_team team;
    if (cost_teams(PARCC_CLUSTER) == 1)
        return 0;
    team = parcc_cost_team(1);
    return cost_latency(team) / (parcc_cost_rate(model, 0) * (1 - 1.0 / team.ranks));
}
