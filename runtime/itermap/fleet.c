/* The list of sites, and the probe of their links. */
#include "itermap/fleet.h"

#include "itermap/post.h"
#include "itermap/settings.h"
#include "itermap/siteset.h"
#include "shmdev/threads.h"

#define FLEET_SITE_TIME 400.0 /* rank 0's nanoseconds for an order and a reply */

enum { FLEET_PROBE_BYTES = 1 << 18 };

PARCC_SHARED int parcc_has_nodes;

static struct {
    struct parcc_site *sites;
    struct parcc_balance *balance;
    int count;
    long required; /* bytes of memory */
} fleet_state;

PARCC_SHARED void parcc_fleet_start(const struct parcc_site *sites, int count)
{
    int i;
    fleet_state.sites = parcc_alloc(count, sizeof *sites, false);
    fleet_state.balance = parcc_alloc(count, sizeof *fleet_state.balance, true);
    fleet_state.count = count;
    parcc_has_nodes = count > 1;
    for (i = 0; i < count; i++) {
        fleet_state.sites[i] = sites[i];
        fleet_state.balance[i].weight =
            sites[i].weight * (parcc_settings.weights.count ? 1 : PARCC_CORE_WEIGHT);
    }
    parcc_threads_start();
}

PARCC_SHARED void parcc_fleet_forget(void)
{
    fleet_state.count = 0;
}

PARCC_SHARED int parcc_fleet_size(void)
{
    return PARCC_MAX(PARCC_MIN(fleet_state.count, PARCC_MOST_SITES), 1);
}

static bool fleet_is_fit(int site)
{
    const struct parcc_site *about = &fleet_state.sites[site];
    return site == 0 || (about->cores > 0 && about->memory >= fleet_state.required);
}

PARCC_SHARED int parcc_fleet_fit(void)
{
    int site, count = 1;
    for (site = 1; site < parcc_fleet_size(); site++)
        count += fleet_is_fit(site);
    return count;
}

PARCC_SHARED int parcc_fleet_cores(int sites)
{
    int site, cores = 0;
    for (site = 0; site < PARCC_MIN(fleet_state.count, PARCC_MOST_SITES) && sites > 0; site++) {
        if (fleet_is_fit(site)) {
            cores += fleet_state.sites[site].cores;
            sites--;
        }
    }
    return cores;
}

PARCC_SHARED int parcc_fleet_admit(long bytes, bool whole)
{
    int sites;
    fleet_state.required = 0;
    fleet_state.required = whole ? bytes : 2 * bytes / PARCC_MAX(parcc_fleet_fit(), 2);
    /* With no other site left, no later region would ask again. */
    if ((sites = parcc_fleet_fit()) == 1)
        fleet_state.required = 0;
    return sites;
}

PARCC_SHARED void parcc_fleet_tell(enum parcc_order_kind kind, const void *bytes, long size)
{
    struct parcc_order order = {.kind = kind};
    int site;
    for (site = 1; site < fleet_state.count; site++) {
        parcc_post_add(site, &order, sizeof order);
        parcc_post_add(site, bytes, size);
    }
    parcc_post_send();
    parcc_link_wait();
}

PARCC_SHARED void parcc_fleet_quit(void)
{
    parcc_fleet_tell(PARCC_ORDER_QUIT, NULL, 0);
    parcc_fleet_forget();
}

/* The quickest of a few echoes, since the first must wake the site. */
static double fleet_echo(long size)
{
    static struct parcc_buffer echo;
    struct parcc_order order = {.kind = PARCC_ORDER_ECHO};
    char *padding = parcc_alloc(size, 1, true);
    long trip, quickest = 0;
    for (trip = 0; trip < 3; trip++) {
        long time;
        parcc_post_add(1, &order, sizeof order);
        parcc_post_add(1, padding, size);
        time = parcc_os_nanoseconds();
        parcc_post_send();
        parcc_link_wait();
        PARCC_BUFFER_CLEAR(echo);
        parcc_link_receive(1, &echo);
        time = parcc_os_nanoseconds() - time;
        quickest = trip ? PARCC_MIN(quickest, time) : time;
    }
    parcc_release(padding);
    return (double)quickest;
}

PARCC_SHARED struct parcc_link_speed parcc_fleet_link(void)
{
    static struct parcc_link_speed speed;
    if (speed.round_trip == 0 && fleet_state.count > 1) {
        speed.round_trip = fleet_echo(0);
        speed.byte = fleet_echo(FLEET_PROBE_BYTES) / 2 / FLEET_PROBE_BYTES;
    }
    return speed;
}

PARCC_SHARED double parcc_fleet_latency(int sites)
{
    return parcc_fleet_link().round_trip + FLEET_SITE_TIME * sites;
}

PARCC_SHARED void parcc_fleet_weigh(const struct parcc_task *task, int sites, int *weights)
{
    int site;
    for (site = 0; site < parcc_fleet_size(); site++) {
        const struct parcc_site *about = &fleet_state.sites[site];
        bool able = task->flags & PARCC_TASK_PATIENT ? about->ranks : fleet_is_fit(site);
        bool joins = sites > 0 && able && (!task->libm || task->libm == about->libm);
        weights[site] = joins ? fleet_state.balance[site].weight : 0;
        sites -= joins;
    }
}

PARCC_SHARED struct parcc_balance *parcc_fleet_balance(void)
{
    return fleet_state.balance;
}
