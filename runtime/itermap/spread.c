/* The cost model across nodes. Data spreads when some step is predicted to repay that over the rest
 * of its region. Each step then goes wherever the directory makes it cheaper. If waiting for
 * messages turns out to cost more than the other nodes save, all steps come home. */
#include "itermap/spread.h"

#include "itermap/crew.h"
#include "itermap/plan.h"
#include "itermap/region.h"
#include "itermap/remote.h"

/* Spreading is dear to undo, so an operation that was never timed is taken to be quick. */
#define SPREAD_OPERATION 0.05
#define SPREAD_IMPROVED_OPERATION 0.01

#define SPREAD_RANGE 50.0        /* to plan and pack one that moves */
#define SPREAD_UNCACHED_BYTE 0.1 /* what the link's speed, measured in cache, leaves out */
#define SPREAD_FRESH_BYTE 1.0    /* the first touch of a mirror's page, which later calls share */
#define SPREAD_LEAST_STAKE 2e7   /* several time slices */

enum { SPREAD_WARM_CALLS = 2, SPREAD_OPERAND = 8 /* bytes logged by an iteration, until known */ };

static long spread_serial;

static struct parcc_team spread_team(int sites)
{
    return (struct parcc_team){parcc_crew_cores(), sites, parcc_remote_cores(sites)};
}

static double spread_byte(void)
{
    return parcc_remote_link().byte + SPREAD_UNCACHED_BYTE;
}

/* The other nodes' share of the footprint passes through rank 0's link. */
static double spread_moving(const struct parcc_demand *demand, struct parcc_team team, long calls)
{
    double away = (double)demand->bytes * (1 - (double)team.members / team.ranks);
    return away * (spread_byte() + SPREAD_FRESH_BYTE / (team.sites - 1) / (double)calls);
}

/* A site may need all of a footprint, but most need about their share. */
static int spread_fit_sites(const struct parcc_demand *demand)
{
    parcc_remote_require(0);
    parcc_remote_require(2 * demand->bytes / PARCC_MAX(parcc_remote_sites(), 2));
    return parcc_remote_sites();
}

/* A time loop leaves the price of moving to its steps, which will know how long it is lasting. */
PARCC_SHARED double parcc_spread_predict(const struct parcc_model *model,
                                         const struct parcc_demand *demand, double on_node)
{
    struct parcc_team team = spread_team(spread_fit_sites(demand));
    double time = on_node * team.members / team.ranks;
    if (team.sites == 1)
        return -1;
    time += parcc_remote_latency(team.sites);
    if (!(demand->flags & PARCC_SPREAD))
        time += spread_moving(demand, team, model->plans);
    return time < on_node ? time : -1;
}

static double spread_rate(const struct parcc_model *model)
{
    if (model->rate > 0)
        return model->rate;
    return parcc_visit.demand.flags & PARCC_IMPROVED ? SPREAD_IMPROVED_OPERATION : SPREAD_OPERATION;
}

/* What a call saves on a team, were its data in place. Merging is rank 0's either way. */
static double spread_gain(const struct parcc_call *call, const struct parcc_model *model,
                          double work, struct parcc_team team)
{
    double computing = work * spread_rate(model), merging = work * model->merge_rate;
    double logged =
        call->history->iteration_log > 0 ? call->history->iteration_log : SPREAD_OPERAND;
    double away = computing / team.ranks + parcc_remote_latency(team.sites);
    if (call->step->flags & PARCC_ORDERED)
        away = PARCC_MAX(away, merging) +
               logged * (double)(call->iterations.end - call->iterations.first) *
                   (1 - (double)team.members / team.ranks) * spread_byte();
    return PARCC_MAX(computing / team.members, call->step->flags & PARCC_ORDERED ? merging : 0) -
           away;
}

/* Chooses the number of sites that gains most, if the rest of the region is like this step. A loop
 * that has outlasted its estimate is expected to last as long again. */
static void spread_consider(const struct parcc_call *call, const struct parcc_model *model,
                            double work)
{
    struct parcc_visit *visit = &parcc_visit;
    double rest = PARCC_MAX(visit->demand.work - visit->timed_work, visit->timed_work), most = 0;
    int sites;
    if (visit->timed_work < visit->spread.retired)
        return;
    for (sites = spread_fit_sites(&visit->demand); sites > 1; sites = (sites + 1) / 2) {
        struct parcc_team team = spread_team(sites);
        double moving = spread_moving(&visit->demand, team, call->history->placement.spreads + 1);
        double gain = PARCC_MAX(rest / work, 1) * spread_gain(call, model, work, team) - moving;
        if (gain > most) {
            most = gain;
            visit->spread.sites = sites;
            visit->spread.stake = PARCC_MAX(moving, SPREAD_LEAST_STAKE);
        }
    }
    if (most > 0) {
        spread_serial++;
        visit->spread.credit = 0;
        visit->spread.charged = parcc_remote_time;
    }
}

/* The time to bring a site what it lacks of an access. What it takes will likely go back. */
static double spread_quote(int site, const struct parcc_access *access, double *ranges)
{
    static parcc_spans lacking;
    lacking.count = 0;
    parcc_directory_lacking(parcc_plan_directory(), site, &access->needed, &lacking);
    parcc_directory_lacking(parcc_plan_directory(), site, &access->full, &lacking);
    *ranges += (double)lacking.count;
    return (double)parcc_spans_bytes(&lacking) * spread_byte();
}

static double spread_price_at_home(const struct parcc_call *call)
{
    static struct parcc_access access;
    double ranges = 0, time;
    parcc_access_clear(&access);
    parcc_access_add(&access, call->step->footprint, call->context,
                     PARCC_ONE_RUN(call->iterations.first, call->iterations.end),
                     PARCC_KERNEL_BOXES);
    parcc_access_finish(&access);
    time = spread_quote(0, &access, &ranges);
    return ranges > 0 ? time + SPREAD_RANGE * ranges + parcc_remote_link().round_trip : 0;
}

/* Sites exchange in parallel, unless it is all with one of them, and the mean is a compromise. */
static double spread_price_away(struct parcc_call *call, double expected)
{
    const struct parcc_deal *deal = parcc_rounds_deal(call, expected);
    int site, part, sites = parcc_remote_all_sites();
    double ranges = 0, total = 0, most = 0;
    for (site = 0; site < sites; site++) {
        double time = 0;
        for (part = 0; part < deal->parts; part++)
            time += spread_quote(site, &deal->accesses[part * sites + site], &ranges);
        total += time;
        most = PARCC_MAX(most, time);
    }
    return PARCC_MIN(total, 2 * most) + SPREAD_RANGE * ranges;
}

/* What a step's first call moves may well stay in place, so that call goes if it gains at all. */
static bool spread_follows(struct parcc_call *call, const struct parcc_model *model, double work)
{
    double gain = spread_gain(call, model, work, call->team);
    if (call->history->placement.calls == 1 && gain > 0)
        return true;
    gain += spread_price_at_home(call);
    return gain > 0 && gain > spread_price_away(call, work * spread_rate(model));
}

PARCC_SHARED bool parcc_spread_choose(struct parcc_call *call, const struct parcc_model *model,
                                      double work)
{
    struct parcc_placement *placement = &call->history->placement;
    struct parcc_team home = call->team;
    if (parcc_visit.spread.sites < 2) {
        placement->spreads += parcc_visit.timed_work == 0;
        spread_consider(call, model, work);
    }
    if (parcc_visit.spread.sites < 2)
        return false;
    if (placement->spread != spread_serial)
        *placement = (struct parcc_placement){placement->spreads, spread_serial, 0, false};
    call->team = spread_team(parcc_visit.spread.sites);
    if (placement->calls++, (placement->calls & (placement->calls - 1)) == 0)
        placement->follows = spread_follows(call, model, work);
    if (!placement->follows)
        call->team = home;
    return placement->follows;
}

PARCC_SHARED void parcc_spread_observe(const struct parcc_call *call)
{
    struct parcc_spread *spread = &parcc_visit.spread;
    double saved = 0, waited = (double)(parcc_remote_time - spread->charged);
    spread->charged = parcc_remote_time;
    if (call->history->placement.calls <= SPREAD_WARM_CALLS)
        return;
    if (call->team.sites > 1)
        saved = (double)call->outcome.busy / call->team.members *
                (1 - (double)call->team.members / call->team.ranks);
    spread->credit = PARCC_MIN(spread->credit + saved - waited, spread->stake);
    if (spread->credit < -spread->stake) {
        spread->sites = 1;
        spread->retired = 8 * parcc_visit.timed_work;
    }
}
