/* The cost model across nodes. Data spreads when some step is predicted to repay that over the rest
 * of its region. Each step then goes wherever the directory makes it cheaper. If the messages turn
 * out to cost more than the other nodes save, the data comes home. */
#include "itermap/spread.h"

#include "itermap/crew.h"
#include "itermap/exchange.h"
#include "itermap/fleet.h"
#include "itermap/plan.h"
#include "itermap/region.h"
#include "itermap/remote.h"
#include "itermap/settings.h"

/* Spreading is dear to undo, so an operation that was never timed is taken to be quick. */
#define SPREAD_OPERATION 0.05
#define SPREAD_IMPROVED_OPERATION 0.01

#define SPREAD_RANGE 50.0        /* to pack one that moves */
#define SPREAD_SLIDING 2e4       /* to plan one site's part in an iteration of a factorization */
#define SPREAD_UNCACHED_BYTE 0.1 /* what the link's speed, measured in cache, leaves out */
#define SPREAD_FRESH_BYTE                                                                          \
    4.0 /* to first touch a page in a virtual machine; later calls share it                        \
         */
#define SPREAD_TWINNED_BYTE 2.0 /* to copy, compare and apply */
#define SPREAD_LOGGED_BYTE 0.3  /* to write, copy and read, out of cache */
#define SPREAD_INSPECTION 300.0 /* for each iteration, with its scattered changes */
#define SPREAD_CLAIM 400.0      /* what a step that stays pays to ask the directory */
#define SPREAD_LEAST_STAKE 5e6  /* more than a time slice */

enum {
    SPREAD_WARM_CALLS = 2,
    SPREAD_LASTING = 100, /* times a step's work, in its region */
    SPREAD_OPERAND = 8,   /* bytes logged by an iteration, until known */
    SPREAD_PATIENCE = 32  /* times what a failure cost, before the next try */
};

static long spread_serial;
static struct parcc_access spread_access;

PARCC_SHARED long parcc_ranks(void)
{
    if (parcc_settings_override())
        return (long)parcc_crew_size() * parcc_fleet_size();
    return PARCC_MAX(parcc_crew_cores(),
                     parcc_visit.reach == PARCC_CLUSTER ? parcc_fleet_cores(parcc_fleet_fit()) : 1);
}

static struct parcc_team spread_team(int sites)
{
    return (struct parcc_team){parcc_crew_cores(), sites, parcc_fleet_cores(sites)};
}

/* The part of a team that is on other nodes. */
static double spread_away(struct parcc_team team)
{
    return 1 - (double)team.members / team.ranks;
}

static double spread_byte(void)
{
    return parcc_fleet_link().byte + SPREAD_UNCACHED_BYTE;
}

/* The time for so many bytes to pass through rank 0's link into fresh mirrors. */
static double spread_moving(double bytes, struct parcc_team team, long calls)
{
    return bytes * (spread_byte() + SPREAD_FRESH_BYTE / (team.sites - 1) / (double)calls);
}

/* A time loop leaves the price of moving to its steps, which will know how long it is lasting. */
PARCC_SHARED double parcc_spread_predict(const struct parcc_model *model,
                                         const struct parcc_demand *demand, double on_node)
{
    struct parcc_team team = spread_team(parcc_fleet_admit(demand->bytes, false));
    double time;
    if (team.sites == 1 || (demand->flags & PARCC_CHASING))
        return -1;
    time = on_node * (1 - spread_away(team)) + parcc_fleet_latency(team.sites);
    if (!(demand->flags & PARCC_SPREAD))
        time += spread_moving((double)demand->bytes * spread_away(team), team, model->plans);
    return time < on_node ? time : -1;
}

static double spread_computing(const struct parcc_model *model, double work)
{
    if (model->rate > 0)
        return work * model->rate;
    return work * (parcc_visit.demand.flags & PARCC_IMPROVED ? SPREAD_IMPROVED_OPERATION
                                                             : SPREAD_OPERATION);
}

static void spread_evaluate(const struct parcc_call *call, enum parcc_boxes boxes)
{
    parcc_access_find(&spread_access, call->step->footprint, call->context,
                      PARCC_ONE_RUN(call->iterations.first, call->iterations.end), boxes);
}

/* A deal would say more, but can be dear to make. */
static bool spread_may_twin(const struct parcc_call *call)
{
    spread_evaluate(call, PARCC_KERNEL_BOXES);
    return spread_access.partial.ranges.count > 0;
}

/* The bytes that a team would log. Until one has been seen, a chunk's log may hold a copy of all
 * that the merge updates, as a histogram's does. */
static double spread_logged(const struct parcc_call *call, struct parcc_team team)
{
    const struct parcc_history *history = call->history;
    if (call->step->flags & PARCC_ORDERED)
        return (double)(call->iterations.end - call->iterations.first) *
               (history->iteration_log > 0 ? history->iteration_log : SPREAD_OPERAND);
    if (!call->step->merge || history->chunk_log > 0)
        return history->chunk_log * team.ranks;
    spread_evaluate(call, PARCC_MERGE_BOXES);
    parcc_access_unfold(&spread_access);
    parcc_spans_unite(&spread_access.needed.ranges, &spread_access.full.ranges);
    return (double)parcc_spans_bytes(&spread_access.needed.ranges) * team.ranks;
}

/* What a call saves on a team, were its data in place. Merging is serial either way, and if it
 * roves it overlaps nothing. */
static double spread_gain(const struct parcc_call *call, const struct parcc_model *model,
                          double work, struct parcc_team team)
{
    bool ordered = call->step->flags & PARCC_ORDERED;
    double computing = spread_computing(model, work),
           merging = ordered ? work * model->merge_rate : 0;
    double gain = PARCC_MAX(computing / team.members, merging) -
                  PARCC_MAX(computing / team.ranks, merging) - parcc_fleet_latency(team.sites);
    if (call->step->flags & PARCC_ROVING)
        return gain - (team.members > 1 ? PARCC_MIN(computing / team.ranks, merging) : 0) -
               team.sites * parcc_fleet_link().round_trip / 2;
    if (call->step->inspector)
        gain -= SPREAD_INSPECTION * (double)(call->iterations.end - call->iterations.first);
    if (gain + parcc_fleet_latency(team.sites) > 0)
        gain -= spread_logged(call, team) * spread_away(team) *
                (spread_byte() + (ordered ? SPREAD_LOGGED_BYTE : SPREAD_FRESH_BYTE));
    return gain;
}

/* What sites lack for some accesses. What one takes to write will likely go back. */
struct spread_quote {
    double bytes, most, ranges, twinned;
    bool contested;
};

static struct spread_quote spread_quote(const struct parcc_access *accesses, int parts, int sites)
{
    static parcc_flows flows;
    struct spread_quote quote = {0};
    double received[PARCC_MOST_SITES] = {0};
    long i;
    int site;
    parcc_exchange_lacking(parcc_plan_directory(), accesses, parts, sites, &flows);
    for (i = 0; i < flows.count; i++) {
        PARCC_EACH_MEMBER (site, &flows.items[i].to) {
            double bytes = (double)parcc_panel_bytes(flows.items[i].bytes);
            quote.bytes += bytes;
            quote.ranges += (double)flows.items[i].bytes.rows;
            received[site] += bytes;
            quote.most = PARCC_MAX(quote.most, received[site]);
        }
    }
    for (i = 0; i < (long)parts * sites; i++)
        quote.twinned += i % sites ? (double)parcc_spans_bytes(&accesses[i].partial.ranges) : 0;
    return quote;
}

static double spread_price_at_home(const struct parcc_call *call)
{
    struct spread_quote quote;
    spread_evaluate(call, PARCC_KERNEL_BOXES);
    quote = spread_quote(&spread_access, 1, 1);
    if (quote.ranges == 0)
        return 0;
    return quote.bytes * spread_byte() + SPREAD_RANGE * quote.ranges +
           parcc_fleet_link().round_trip;
}

static struct spread_quote spread_quote_away(struct parcc_call *call, double expected)
{
    const struct parcc_deal *deal = parcc_rounds_deal(call, expected);
    struct spread_quote quote = spread_quote(deal->accesses, deal->parts, parcc_fleet_size());
    quote.contested = deal->contested;
    return quote;
}

/* Sites exchange in parallel. What a step's first call moves or twins may well stay in place. */
static bool spread_follows(struct parcc_call *call, const struct parcc_model *model, double work)
{
    double gain = spread_gain(call, model, work, call->team);
    bool hopeful = call->history->placement.calls == 1 && gain > 0;
    struct spread_quote quote;
    if (hopeful && !spread_may_twin(call))
        return true;
    if (!hopeful && (gain += spread_price_at_home(call)) <= 0)
        return false;
    quote = spread_quote_away(call, spread_computing(model, work));
    if (hopeful && !quote.contested)
        return true;
    return gain > PARCC_MIN(quote.bytes, 2 * quote.most) * spread_byte() +
                      SPREAD_RANGE * quote.ranges + SPREAD_TWINNED_BYTE * quote.twinned;
}

/* Chooses the number of sites that gains most, if the rest of the region is like this step. A loop
 * that has outlasted its estimate is expected to last as long again. At worst, the whole footprint
 * goes to each site, and comes back as changes; a gain that is less than that needs a closer look.
 */
static void spread_consider(struct parcc_call *call, const struct parcc_model *model, double work)
{
    struct parcc_visit *visit = &parcc_visit;
    double rest = PARCC_MAX(visit->demand.work - visit->timed_work, visit->timed_work);
    double bytes = (double)visit->demand.bytes, most = 0, moving = 0;
    long spreads = call->history->placement.spreads + 1;
    bool sliding = call->step->flags & PARCC_SLIDING;
    /* In a factorization, a site keeps every pivot row that it is sent. */
    int sites = parcc_fleet_admit(visit->demand.bytes, sliding);
    for (; sites > 1; sites = (sites + 1) / 2) {
        struct parcc_team team = spread_team(sites);
        double cost = spread_moving(bytes * spread_away(team), team, spreads);
        double planning = sliding ? SPREAD_SLIDING * sites : 0;
        double gain =
            PARCC_MAX(rest / work, 1) * (spread_gain(call, model, work, team) - planning) - cost;
        if (gain > most) {
            most = gain;
            moving = cost;
            call->team = team;
        }
    }
    if (most > 0 &&
        (most < moving || (most < moving + SPREAD_TWINNED_BYTE * bytes && spread_may_twin(call)))) {
        struct spread_quote quote = spread_quote_away(call, spread_computing(model, work));
        most += moving - spread_moving(PARCC_MIN(quote.bytes, 2 * bytes), call->team, spreads) -
                SPREAD_TWINNED_BYTE * quote.twinned;
        visit->spread.retired = 2 * (visit->timed_work + work);
        if (most <= 0)
            parcc_remote_recall();
    }
    if (most > 0) {
        spread_serial++;
        visit->spread = (struct parcc_spread){.sites = call->team.sites,
                                              .period = visit->spread.period,
                                              .stake = PARCC_MAX(moving, SPREAD_LEAST_STAKE),
                                              .charged = parcc_remote_time};
    }
}

PARCC_SHARED bool parcc_spread_choose(struct parcc_call *call, const struct parcc_model *model,
                                      double work)
{
    struct parcc_placement *placement = &call->history->placement;
    struct parcc_spread *spread = &parcc_visit.spread;
    struct parcc_team home = call->team;
    call->lasting = parcc_visit.demand.work > SPREAD_LASTING * work;
    if (spread->sites < 2 && parcc_visit.timed_work >= spread->retired) {
        placement->spreads += parcc_visit.timed_work == 0;
        spread_consider(call, model, work);
    }
    if (spread->sites > 1) {
        if (placement->spread != spread_serial)
            *placement = (struct parcc_placement){placement->spreads, spread_serial, 0, false};
        call->team = spread_team(spread->sites);
        placement->calls++;
        if ((placement->calls & (placement->calls - 1)) == 0)
            placement->follows = spread_follows(call, model, work);
        if (placement->follows)
            return true;
    }
    call->team = home;
    return false;
}

PARCC_SHARED void parcc_spread_observe(struct parcc_call *call)
{
    struct parcc_spread *spread = &parcc_visit.spread;
    double gain = (double)(spread->charged - parcc_remote_time) - SPREAD_CLAIM;
    spread->charged = parcc_remote_time;
    if (call->team.sites > 1 && call->history->placement.calls <= SPREAD_WARM_CALLS) {
        spread->stake = PARCC_MAX(spread->stake, -gain);
        return;
    }
    if (call->team.sites > 1)
        gain += (double)call->outcome.busy / call->team.members * spread_away(call->team);
    spread->credit += gain;
    spread->peak = PARCC_MAX(spread->peak, spread->credit);
    if (spread->credit < spread->peak / 2 - spread->stake) {
        double pause = SPREAD_PATIENCE * spread->stake / (double)(parcc_visit.busy + 1);
        *spread = (struct parcc_spread){.retired = (4 + pause) * parcc_visit.timed_work};
        if (parcc_remote_holding)
            call->outcome.raised |= parcc_remote_recall();
    }
}
