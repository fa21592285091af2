/* What rank 0 knows of the sites: which can serve, how fast they are, and how far away. */
#ifndef PARCC_ITERMAP_FLEET_H
#define PARCC_ITERMAP_FLEET_H

#include "itermap/balance.h"
#include "itermap/site.h"

/* What a site tells rank 0 at the start. */
struct parcc_site {
    int ranks; /* 0 if it cannot serve */
    int cores; /* 0 if other sites already fill the cores that it would use */
    int weight;
    unsigned libm;
    long memory; /* bytes available */
};

void parcc_fleet_start(const struct parcc_site *sites, int count);
void parcc_fleet_quit(void);
/* Leaves a forked child with no sites but its own. */
void parcc_fleet_forget(void);

/* Sites that the directory can name, whether or not they can serve. */
int parcc_fleet_size(void);
/* How many sites have cores of their own, and how many cores the first `sites` of those have. */
int parcc_fleet_fit(void);
int parcc_fleet_cores(int sites);
/* Counts the sites that have room for a whole footprint, or else for twice their share of it. If
 * there are several, the rest are left out until the next call. */
int parcc_fleet_admit(long bytes, bool whole);

/* Sends every site an order, with what follows it, and waits until those have left. */
void parcc_fleet_tell(enum parcc_order_kind kind, const void *bytes, long size);

/* In nanoseconds. Measured at the first call. */
struct parcc_link_speed {
    double round_trip, byte;
};
struct parcc_link_speed parcc_fleet_link(void);
/* Of an empty step. */
double parcc_fleet_latency(int sites);

/* Gives a weight to each of the first `sites` that can run a task, and 0 to the rest. */
void parcc_fleet_weigh(const struct parcc_task *task, int sites, int *weights);
/* Each site's weight, and its time on shares of that weight. */
struct parcc_balance *parcc_fleet_balance(void);

#endif
