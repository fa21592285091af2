/* The directory of copies, and the orders that follow from it.
 *
 * Each site has a set `valid` of the bytes that are current in its mirror, and within it a set
 * `owned` of those that are stale on rank 0. A site gets what it lacks from the owner if there is
 * one, and otherwise from rank 0, so a stencil's halos pass directly between neighbours. Bytes that
 * a site surely writes become its own. Bytes that it only may write come back as changes. */
#include "itermap/remote.h"

#include "itermap/changes.h"
#include "itermap/settings.h"
#include "itermap/site.h"

enum { REMOTE_WEIGHT_SCALE = 1 << 12, REMOTE_PROBE_BYTES = 1 << 18 };
#define REMOTE_TELLING_TIME 100000 /* nanoseconds of computing that say something of speed */

struct remote_site {
    struct parcc_site about;
    parcc_spans valid, owned;
    double speed; /* smoothed, in the same unit as `weight` */
    int weight;

    /* In the current exchange. */
    struct parcc_run units;
    struct parcc_access access;
    parcc_spans from_home;
    struct parcc_buffer moves, order;
    long elapsed;
};

PARCC_SHARED struct parcc_traffic parcc_traffic;
PARCC_SHARED bool parcc_remote_holding;

static struct {
    struct remote_site *sites;
    int count, *shares;
    bool even; /* the last task's units cost the same, so its times tell speeds */
} remote_job;

#define PARCC_EACH_SITE(site, first)                                                               \
    for ((site) = remote_job.sites + (first); (site) < remote_job.sites + remote_job.count;        \
         (site)++)
#define REMOTE_NUMBER(site) ((int)((site) - remote_job.sites))

static bool remote_has_units(const struct remote_site *site)
{
    return site->units.first < site->units.end;
}

PARCC_SHARED void parcc_remote_start(const struct parcc_site *sites, int count)
{
    struct remote_site *site;
    remote_job.sites = parcc_alloc(count, sizeof *remote_job.sites, true);
    remote_job.shares = parcc_alloc(count, sizeof *remote_job.shares, true);
    remote_job.count = count;
    PARCC_EACH_SITE (site, 0) {
        site->about = *sites++;
        site->speed = site->weight =
            site->about.weight * (parcc_settings.weights.count ? 1 : REMOTE_WEIGHT_SCALE);
    }
}

PARCC_SHARED void parcc_remote_forget(void)
{
    remote_job.count = 0;
    parcc_remote_holding = false;
}

PARCC_SHARED int parcc_remote_sites(void)
{
    int i, count = 1;
    for (i = 1; i < remote_job.count; i++)
        count += remote_job.sites[i].about.cores > 0;
    return count;
}

PARCC_SHARED int parcc_remote_all_sites(void)
{
    return PARCC_MAX(remote_job.count, 1);
}

PARCC_SHARED int parcc_remote_cores(int sites)
{
    int i, cores = 0;
    for (i = 0; i < remote_job.count && sites > 0; i++) {
        cores += remote_job.sites[i].about.cores;
        sites -= remote_job.sites[i].about.cores > 0;
    }
    return cores;
}

/* Orders. */

static void remote_append(struct parcc_buffer *buffer, const void *bytes, long size)
{
    static const char padding[PARCC_ORDER_ALIGNMENT];
    parcc_buffer_add(buffer, bytes, size);
    parcc_buffer_add(buffer, padding, -size & (PARCC_ORDER_ALIGNMENT - 1));
}

static void remote_append_ranges(struct parcc_buffer *buffer, const parcc_spans *set)
{
    remote_append(buffer, set->items, set->count * (long)sizeof *set->items);
}

static void remote_begin_order(struct remote_site *site, const struct parcc_order *order)
{
    PARCC_BUFFER_CLEAR(site->order);
    remote_append(&site->order, order, sizeof *order);
}

static void remote_count(long bytes)
{
    parcc_traffic.bytes += bytes;
    parcc_traffic.messages++;
}

static void remote_send_order(struct remote_site *site, const struct parcc_assignment *assignment)
{
    struct parcc_order order = {.kind = PARCC_ORDER_TASK};
    bool works = remote_has_units(site);
    if (works) {
        order.twinned = site->access.partial.count;
        order.task = assignment->task;
        order.task.units = site->units;
    }
    remote_begin_order(site, &order);
    if (works) {
        remote_append(&site->order, assignment->context, order.task.context_size);
        remote_append(&site->order, assignment->list,
                      order.task.table.listed * (long)sizeof *assignment->list);
        remote_append_ranges(&site->order, &site->access.partial);
    }
    remote_append(&site->order, site->moves.start, PARCC_BUFFER_SIZE(site->moves));
    PARCC_BUFFER_CLEAR(site->moves);
    remote_count(PARCC_BUFFER_SIZE(site->order));
    parcc_link_send(REMOTE_NUMBER(site), &site->order);
}

static void remote_tell_all(enum parcc_order_kind kind)
{
    struct parcc_order order = {.kind = kind};
    struct remote_site *site;
    PARCC_EACH_SITE (site, 1) {
        remote_begin_order(site, &order);
        parcc_link_send(REMOTE_NUMBER(site), &site->order);
    }
    parcc_link_wait();
}

PARCC_SHARED void parcc_remote_summon(void)
{
    remote_tell_all(PARCC_ORDER_SUMMONS);
}

PARCC_SHARED void parcc_remote_quit(void)
{
    remote_tell_all(PARCC_ORDER_QUIT);
    parcc_remote_forget();
}

/* The quickest of a few echoes, since the first must wake the site. */
static double remote_echo(struct remote_site *site, long padding)
{
    struct parcc_order order = {.kind = PARCC_ORDER_ECHO};
    long trip, quickest = 0;
    for (trip = 0; trip < 3; trip++) {
        long time;
        remote_begin_order(site, &order);
        memset(parcc_buffer_add(&site->order, NULL, padding), 0, padding);
        time = parcc_os_nanoseconds();
        parcc_link_send(REMOTE_NUMBER(site), &site->order);
        parcc_link_wait();
        PARCC_BUFFER_CLEAR(site->order);
        parcc_link_receive(REMOTE_NUMBER(site), &site->order);
        time = parcc_os_nanoseconds() - time;
        quickest = trip ? PARCC_MIN(quickest, time) : time;
    }
    return (double)quickest;
}

PARCC_SHARED struct parcc_link_speed parcc_remote_link(void)
{
    static struct parcc_link_speed speed;
    if (speed.round_trip == 0 && remote_job.count > 1) {
        speed.round_trip = remote_echo(&remote_job.sites[1], 0);
        speed.byte = remote_echo(&remote_job.sites[1], REMOTE_PROBE_BYTES) / 2 / REMOTE_PROBE_BYTES;
    }
    return speed;
}

/* Moving data. */

/* Rank 0 starts its end at once; another site's end goes into its order. */
static void remote_add_move(struct remote_site *site, enum parcc_direction direction,
                            const struct remote_site *peer, const parcc_spans *set)
{
    struct parcc_move move = {direction, REMOTE_NUMBER(peer), set->count};
    if (site == remote_job.sites) {
        parcc_link_move(direction, move.site, set->items, set->count, 0);
    } else {
        remote_append(&site->moves, &move, sizeof move);
        remote_append_ranges(&site->moves, set);
    }
}

static void remote_transfer(struct remote_site *from, struct remote_site *to,
                            const parcc_spans *set)
{
    if (set->count == 0)
        return;
    remote_add_move(from, PARCC_SEND, to, set);
    remote_add_move(to, PARCC_RECEIVE, from, set);
    remote_count(parcc_spans_bytes(set));
}

/* Has the owners send what a site lacks, and leaves the rest in `from_home`. */
static void remote_supply(struct remote_site *site, const parcc_spans *needed)
{
    static parcc_spans part;
    struct remote_site *owner;
    parcc_spans_copy(&site->from_home, needed);
    parcc_spans_subtract(&site->from_home, &site->valid);
    PARCC_EACH_SITE (owner, 1) {
        if (owner == site || !parcc_spans_near(&owner->owned, &site->from_home))
            continue;
        parcc_spans_copy(&part, &site->from_home);
        parcc_spans_intersect(&part, &owner->owned);
        parcc_spans_subtract(&site->from_home, &part);
        remote_transfer(owner, site, &part);
        if (site == remote_job.sites)
            parcc_spans_subtract(&owner->owned, &part);
    }
}

/* What every site lacks is broadcast. */
static void remote_send_from_home(void)
{
    static parcc_spans common;
    struct remote_site *home = remote_job.sites, *site;
    common.count = 0;
    if (remote_job.count > 2)
        parcc_spans_copy(&common, &home[1].from_home);
    PARCC_EACH_SITE (site, 2)
        parcc_spans_intersect(&common, &site->from_home);
    if (common.count)
        remote_add_move(home, PARCC_BROADCAST, home, &common);
    PARCC_EACH_SITE (site, 1) {
        if (common.count) {
            remote_add_move(site, PARCC_BROADCAST, home, &common);
            remote_count(parcc_spans_bytes(&common));
        }
        parcc_spans_subtract(&site->from_home, &common);
        remote_transfer(home, site, &site->from_home);
    }
}

/* Most pairs of sites are far apart in memory. */
static void remote_drop(parcc_spans *copies, const parcc_spans *written)
{
    if (parcc_spans_near(copies, written))
        parcc_spans_subtract(copies, written);
}

/* Records the exchange and the writes that will follow it. A box that one site may write can
 * overlap one that another surely writes, so ownership is settled last. */
static void remote_update_directory(void)
{
    struct remote_site *site, *writer;
    PARCC_EACH_SITE (site, 1) {
        parcc_spans_unite(&site->valid, &site->access.needed);
        PARCC_EACH_SITE (writer, 0) {
            if (writer == site)
                continue;
            remote_drop(&site->valid, &writer->access.partial);
            remote_drop(&site->valid, &writer->access.full);
            remote_drop(&site->owned, &writer->access.full);
        }
        parcc_spans_unite(&site->valid, &site->access.full);
        parcc_spans_unite(&site->owned, &site->access.full);
        parcc_remote_holding |= site->valid.count > 0;
    }
}

/* Gives every site what its `access` needs. Rank 0 also needs the bytes that changes will land on,
 * and goes last, because what it fetches is no longer anyone's own but has not yet arrived. */
static void remote_exchange(const struct parcc_assignment *assignment)
{
    struct remote_site *home = remote_job.sites, *site;
    long began = parcc_os_nanoseconds();
    PARCC_EACH_SITE (site, 1) {
        remote_supply(site, &site->access.needed);
        parcc_spans_unite(&home->access.needed, &site->access.partial);
    }
    remote_supply(home, &home->access.needed);
    remote_send_from_home();
    PARCC_EACH_SITE (site, 1)
        if (remote_has_units(site) || PARCC_BUFFER_SIZE(site->moves))
            remote_send_order(site, assignment);
    remote_update_directory();
    parcc_link_wait();
    parcc_traffic.time += parcc_os_nanoseconds() - began;
}

static void remote_reset(void)
{
    struct remote_site *site;
    PARCC_EACH_SITE (site, 0) {
        site->units = (struct parcc_run){0, 0};
        parcc_access_clear(&site->access);
    }
}

PARCC_SHARED void parcc_remote_claim(const struct parcc_access *access)
{
    struct parcc_access *home = &remote_job.sites->access;
    remote_reset();
    parcc_spans_copy(&home->needed, &access->needed);
    parcc_spans_copy(&home->partial, &access->partial);
    parcc_spans_copy(&home->full, &access->full);
    remote_exchange(NULL);
}

PARCC_SHARED void parcc_remote_recall(void)
{
    struct remote_site *site;
    remote_reset();
    PARCC_EACH_SITE (site, 1)
        parcc_spans_unite(&remote_job.sites->access.needed, &site->owned);
    remote_exchange(NULL);
    PARCC_EACH_SITE (site, 1)
        site->valid.count = 0;
    parcc_remote_holding = false;
}

/* Steps. */

static void remote_deal(const struct parcc_task *task, int sites)
{
    struct remote_site *site;
    PARCC_EACH_SITE (site, 0) {
        bool able = task->flags & PARCC_TASK_PATIENT ? site->about.ranks : site->about.cores;
        bool joins = sites > 0 && able && (!task->libm || task->libm == site->about.libm);
        remote_job.shares[REMOTE_NUMBER(site)] = joins ? site->weight : 0;
        sites -= joins;
    }
    PARCC_EACH_SITE (site, 0)
        site->units = parcc_table_share(task->units, remote_job.shares, remote_job.count,
                                        REMOTE_NUMBER(site));
    remote_job.even = !(task->flags & (PARCC_TASK_UNEVEN | PARCC_TASK_PATIENT));
}

PARCC_SHARED struct parcc_run parcc_remote_fork(const struct parcc_step *step,
                                                const struct parcc_assignment *assignment,
                                                int sites)
{
    const struct parcc_table *table = &assignment->task.table;
    struct remote_site *site;
    remote_reset();
    remote_deal(&assignment->task, sites);
    /* Merging overlaps later rounds, so each round counts as making all of the step's merges. */
    if (step->merge)
        parcc_access_add(&remote_job.sites->access, step->footprint, assignment->context,
                         PARCC_ONE_RUN(table->iterations.first, table->iterations.end),
                         PARCC_MERGE_BOXES);
    PARCC_EACH_SITE (site, 0) {
        parcc_access_add(&site->access, step->footprint, assignment->context,
                         parcc_table_cursor(table, assignment->list, site->units),
                         PARCC_KERNEL_BOXES);
        parcc_access_finish(&site->access);
    }
    remote_exchange(assignment);
    return remote_job.sites->units;
}

/* Shares follow speeds only once they are well apart, because changing them moves data. None
 * falls so low that its site would never be timed again. */
static void remote_follow_speeds(void)
{
    struct remote_site *site;
    double known = 0, seen = 0;
    bool drifted = false;
    PARCC_EACH_SITE (site, 0) {
        if (!remote_has_units(site))
            continue;
        if (site->elapsed < REMOTE_TELLING_TIME)
            return;
        known += site->speed;
        seen += (double)(site->units.end - site->units.first) / (double)site->elapsed;
    }
    PARCC_EACH_SITE (site, 0) {
        if (remote_has_units(site)) {
            double speed = (double)(site->units.end - site->units.first) / (double)site->elapsed;
            site->speed += (speed * known / seen - site->speed) / 8;
            drifted |= site->speed > 1.04 * site->weight || site->speed < 0.96 * site->weight;
        }
    }
    PARCC_EACH_SITE (site, 0)
        if (drifted)
            site->weight = PARCC_MAX((int)site->speed, REMOTE_WEIGHT_SCALE / 16);
}

static void remote_take_reply(struct remote_site *site, struct parcc_buffer *log,
                              struct parcc_outcome *outcome)
{
    static struct parcc_buffer message;
    struct parcc_reply reply;
    const char *logs, *end;
    PARCC_BUFFER_CLEAR(message);
    parcc_link_receive(REMOTE_NUMBER(site), &message);
    remote_count(PARCC_BUFFER_SIZE(message));
    end = message.log.next - sizeof reply;
    memcpy(&reply, end, sizeof reply);
    logs = message.start + reply.changes_size;
    parcc_changes_apply(message.start, logs);
    parcc_buffer_add(log, logs, end - logs);
    parcc_outcome_add(outcome, &reply.outcome);
    site->elapsed = reply.elapsed;
}

PARCC_SHARED void parcc_remote_join(long elapsed, struct parcc_buffer *log,
                                    struct parcc_outcome *outcome)
{
    struct remote_site *site;
    long began = parcc_os_nanoseconds();
    remote_job.sites->elapsed = elapsed;
    PARCC_EACH_SITE (site, 1)
        if (remote_has_units(site))
            remote_take_reply(site, log, outcome);
    if (remote_job.even)
        remote_follow_speeds();
    parcc_traffic.time += parcc_os_nanoseconds() - began;
}
