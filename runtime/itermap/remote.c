/* Sends the sites their orders, and takes their replies. */
#include "itermap/remote.h"

#include "itermap/changes.h"
#include "itermap/fleet.h"
#include "itermap/plan.h"
#include "itermap/post.h"
#include "itermap/shelf.h"
#include "shmdev/zones.h"

enum {
    REMOTE_LONGEST_LEAD = 256, /* steps by which rank 0 may run ahead */
    REMOTE_LEAD_TRIPS = 200,   /* or latencies, so that waiting for replies costs little */
    REMOTE_TELLING_UNITS = 8   /* for each site: enough for times to say something of speeds */
};

struct remote_site {

    struct parcc_buffer reply;
    bool works;    /* in the current step */
    bool owes;     /* has worked since its last reply */
    int ranks_ran; /* by that reply */
    struct parcc_leg leg;
};

PARCC_SHARED struct parcc_traffic parcc_traffic;
PARCC_SHARED long parcc_remote_time;
PARCC_SHARED bool parcc_remote_holding;

static struct {
    struct remote_site sites[PARCC_MOST_SITES];
    long lead, replied_at;
    struct parcc_zones zones; /* as the sites know them */

    /* The current exchange. */
    struct parcc_order order;
    struct parcc_player player;
    double scale; /* all of its work over rank 0's site's, or 0 */
} remote_job;

#define PARCC_EACH_SITE(site, first)                                                               \
    for ((site) = remote_job.sites + (first); (site) < remote_job.sites + parcc_fleet_size();      \
         (site)++)
#define REMOTE_NUMBER(site) ((int)((site) - remote_job.sites))

/* Orders. */

static void remote_spend(long began)
{
    long time = parcc_os_nanoseconds() - began;
    parcc_traffic.time += time;
    parcc_remote_time += time;
}

static void remote_write_order(struct remote_site *site, const struct parcc_plan *plan,
                               const struct parcc_assignment *assignment)
{
    const struct parcc_buffer *script = &plan->scripts[REMOTE_NUMBER(site)];
    struct parcc_order order = remote_job.order;
    order.replies &= site->owes;
    if (PARCC_BUFFER_SIZE(*script) == 0 && !order.replies)
        return;
    order.replayed &= PARCC_BUFFER_SIZE(*script) > 0;
    order.works = site->works;
    parcc_post_add(REMOTE_NUMBER(site), &order, sizeof order);
    if (site->works) {
        parcc_post_add(REMOTE_NUMBER(site), &assignment->task, sizeof assignment->task);
        parcc_post_add(REMOTE_NUMBER(site), assignment->context, assignment->task.context_size);
        parcc_post_add(REMOTE_NUMBER(site), assignment->list,
                       assignment->task.table.listed * (long)sizeof *assignment->list);
        if (order.roves)
            parcc_post_add(REMOTE_NUMBER(site), &site->leg, sizeof site->leg);
    }
    if (!order.replayed)
        parcc_post_add(REMOTE_NUMBER(site), script->start, PARCC_BUFFER_SIZE(*script));
    parcc_traffic.messages++;
}

/* How much a site has to do, in units times columns. */
static double remote_area(const struct parcc_deal *deal, int site)
{
    double area = 0;
    long part;
    for (part = 0; part < deal->parts; part++) {
        const struct parcc_part *share = &deal->shares[part * parcc_fleet_size() + site];
        area += (double)(share->units.end - share->units.first) *
                (double)PARCC_MAX(share->window.end - share->window.first, 1);
    }
    return area;
}

/* Rank 0 then has its own script to play. */
static void remote_start_exchange(struct parcc_deal *deal,
                                  const struct parcc_assignment *assignment)
{
    const struct parcc_plan *plan = parcc_plan(deal, parcc_fleet_size());
    struct remote_site *site;
    if (memcmp(&remote_job.zones, &parcc_zones, sizeof parcc_zones) != 0) {
        remote_job.zones = parcc_zones;
        parcc_fleet_tell(PARCC_ORDER_ZONES, &parcc_zones, sizeof parcc_zones);
    }
    remote_job.order.slot = plan->slot;
    remote_job.order.replayed = plan->replayed;
    parcc_traffic.bytes += plan->traffic.bytes;
    parcc_traffic.messages += plan->traffic.messages;
    PARCC_EACH_SITE (site, 1) {
        site->works = remote_area(deal, REMOTE_NUMBER(site)) > 0;
        site->owes |= site->works;
        remote_write_order(site, plan, assignment);
    }
    parcc_traffic.bytes += parcc_post_send();
    remote_job.player = parcc_script_start(plan->scripts);
}

/* Replies. */

static void remote_apply_changes(const char *changes, const char *end)
{
    parcc_changes_apply(changes, end);
    while (changes < end)
        parcc_deal_note_write(parcc_changes_next(&changes));
}

static void remote_take_reply(struct remote_site *site, parcc_records *records,
                              struct parcc_outcome *outcome)
{
    struct parcc_buffer *message = &site->reply;
    struct parcc_reply reply;
    const char *logs, *end;
    PARCC_BUFFER_CLEAR(*message);
    parcc_link_receive(REMOTE_NUMBER(site), message);
    parcc_traffic.bytes += PARCC_BUFFER_SIZE(*message);
    parcc_traffic.messages++;
    end = message->log.next - sizeof reply;
    memcpy(&reply, end, sizeof reply);
    logs = message->start + reply.changes_size;
    remote_apply_changes(message->start, logs);
    parcc_records_add(records, logs, end);
    parcc_outcome_add(outcome, &reply.outcome);
    site->owes = false;
    site->ranks_ran = reply.outcome.ranks;
    parcc_fleet_balance()[REMOTE_NUMBER(site)].time += (double)reply.timed;
}

static void remote_take_replies(parcc_records *records, struct parcc_outcome *outcome)
{
    struct remote_site *site;
    PARCC_EACH_SITE (site, 1)
        if (site->owes)
            remote_take_reply(site, records, outcome);
    remote_job.lead = 0;
    remote_job.replied_at = parcc_os_nanoseconds();
}

/* Steps. */

PARCC_SHARED struct parcc_deal *parcc_remote_deal(const struct parcc_hand *hand, int sites)
{
    int weights[PARCC_MOST_SITES];
    parcc_fleet_weigh(&hand->assignment->task, sites, weights);
    parcc_remote_holding = true;
    return parcc_deal_step(hand, weights, parcc_fleet_size(), parcc_plan_directory());
}

/* Logs, changes and errno are needed at once. Otherwise replies only bound the lead, tell
 * speeds, and in a forced run say now and then how many ranks ran. */
static bool remote_wants_replies(const struct parcc_task *task, const struct parcc_deal *deal,
                                 long now)
{
    if ((task->flags & PARCC_TASK_LOGS) || deal->twinned || task->libm ||
        ++remote_job.lead == REMOTE_LONGEST_LEAD)
        return true;
    if (task->flags & PARCC_TASK_PATIENT)
        return !deal->recurs && remote_job.lead % 2 == 1;
    return (double)(now - remote_job.replied_at) >
           REMOTE_LEAD_TRIPS * parcc_fleet_latency(parcc_fleet_size());
}

/* Links rank 0 and the sites that work in a ring. Their units are in the same order. */
static void remote_lay_legs(const struct parcc_step *step, const struct parcc_deal *deal)
{
    struct remote_site *site, *last = remote_job.sites;
    PARCC_EACH_SITE (site, 1) {
        if (remote_area(deal, REMOTE_NUMBER(site)) > 0) {
            site->leg =
                (struct parcc_leg){parcc_task_name((uintptr_t)step->merge), REMOTE_NUMBER(last), 0};
            last->leg.to = REMOTE_NUMBER(site);
            last = site;
        }
    }
    last->leg.to = 0;
    remote_job.sites->leg.from = REMOTE_NUMBER(last);
}

/* Only the times of one team can be compared. */
static void remote_note_team(int sites)
{
    static int last;
    int site;
    for (site = 0; sites != last && site < parcc_fleet_size(); site++)
        parcc_fleet_balance()[site].time = 0;
    last = sites;
}

/* A first call is partly page faults, a new deal or a sliding one is mostly planning, and a call
 * that roves is partly waiting. */
static bool remote_tells_speeds(const struct parcc_hand *hand, const struct parcc_deal *deal,
                                int sites)
{
    const struct parcc_task *task = &hand->assignment->task;
    return hand->warm && !(task->flags & PARCC_TASK_PATIENT) && (deal->recurs || !deal->serial) &&
           !(hand->step->flags & (PARCC_SLIDING | PARCC_ROVING)) &&
           task->units.end - task->units.first >= (long)REMOTE_TELLING_UNITS * sites;
}

PARCC_SHARED void parcc_remote_fork(const struct parcc_hand *hand, int sites)
{
    const struct parcc_task *task = &hand->assignment->task;
    long began = parcc_os_nanoseconds();
    struct parcc_deal *deal = parcc_remote_deal(hand, sites);
    double own = remote_area(deal, 0);
    int site;
    remote_note_team(sites);
    remote_job.order = (struct parcc_order){.kind = PARCC_ORDER_SCRIPT,
                                            .replies = remote_wants_replies(task, deal, began),
                                            .timed = remote_tells_speeds(hand, deal, sites),
                                            .roves = hand->step->flags & PARCC_ROVING};
    if (remote_job.order.roves)
        remote_lay_legs(hand->step, deal);
    for (remote_job.scale = site = 0; own > 0 && site < parcc_fleet_size(); site++)
        remote_job.scale += remote_area(deal, site) / own;
    remote_start_exchange(deal, hand->assignment);
    /* Giving orders is part of rank 0's load. */
    if (remote_job.order.timed && remote_job.order.replayed)
        parcc_fleet_balance()->time += (double)(parcc_os_nanoseconds() - began);
    remote_spend(began);
}

PARCC_SHARED bool parcc_remote_next(struct parcc_assignment *assignment)
{
    long began = parcc_os_nanoseconds();
    bool more = parcc_script_next(&remote_job.player, assignment);
    remote_spend(began);
    return more;
}

/* New shares also need new deals, which are repaid only if the shares last. */
static double remote_moving_time(void)
{
    return parcc_fleet_link().byte * (double)parcc_directory_away(parcc_plan_directory(), NULL) +
           8 * (double)parcc_shelf_investment();
}

PARCC_SHARED void parcc_remote_join(long elapsed, parcc_records *records,
                                    struct parcc_outcome *outcome)
{
    long began = parcc_os_nanoseconds(), busy = (long)((double)outcome->busy * remote_job.scale);
    struct remote_site *site;
    int ranks = outcome->ranks;
    if (remote_job.order.timed)
        parcc_fleet_balance()->time += (double)elapsed;
    if (remote_job.order.replies)
        remote_take_replies(records, outcome);
    if (remote_job.order.replies && remote_job.order.timed &&
        parcc_fleet_balance()->time > PARCC_BALANCE_EVIDENCE)
        parcc_balance(parcc_fleet_balance(), parcc_fleet_size(), remote_moving_time());
    PARCC_EACH_SITE (site, 1)
        ranks += !site->works ? 0 : site->owes ? PARCC_MAX(site->ranks_ran, 1) : site->ranks_ran;
    outcome->ranks = ranks;
    outcome->busy = busy;
    remote_spend(began);
}

PARCC_SHARED struct parcc_tally parcc_remote_rove(void *context, long size)
{
    long began = parcc_os_nanoseconds();
    struct parcc_tally tally = {0, 0};
    int site = 0;
    if (remote_job.sites->leg.to == 0)
        return tally;
    tally = parcc_baton_circle(remote_job.sites->leg, context, size);
    do {
        parcc_traffic.bytes += (long)sizeof tally + size;
        parcc_traffic.messages++;
    } while ((site = remote_job.sites[site].leg.to));
    remote_spend(PARCC_MIN(began + tally.merging, parcc_os_nanoseconds()));
    return tally;
}

static void remote_fetch(const struct parcc_access *access, bool replies)
{
    struct parcc_assignment none = {0};
    remote_job.order = (struct parcc_order){.kind = PARCC_ORDER_SCRIPT, .replies = replies};
    remote_start_exchange(parcc_deal_claim(access, parcc_fleet_size()), &none);
    parcc_script_next(&remote_job.player, &none);
}

PARCC_SHARED void parcc_remote_claim(const struct parcc_access *access)
{
    long began = parcc_os_nanoseconds();
    if (!parcc_directory_allows(parcc_plan_directory(), access))
        remote_fetch(access, false);
    remote_spend(began);
}

PARCC_SHARED unsigned parcc_remote_recall(void)
{
    static struct parcc_access away;
    struct parcc_outcome outcome = {0};
    long began = parcc_os_nanoseconds();
    parcc_access_clear(&away);
    parcc_directory_away(parcc_plan_directory(), &away.needed.ranges);
    remote_fetch(&away, true);
    remote_take_replies(NULL, &outcome);
    parcc_plan_forget();
    parcc_deal_forget();
    parcc_remote_holding = false;
    remote_spend(began);
    return outcome.raised;
}
