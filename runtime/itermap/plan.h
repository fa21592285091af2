/* A plan is every site's script for one deal, from one state of the directory. A time loop soon
 * returns to a state that it has been in. Its plans are then replayed: rank 0 only looks them up,
 * and the sites still have their scripts. */
#ifndef PARCC_ITERMAP_PLAN_H
#define PARCC_ITERMAP_PLAN_H

#include "itermap/deal.h"
#include "itermap/link.h"

enum { PARCC_PLANS = 128 }; /* slots; the first is for plans that are not kept */

struct parcc_plan {
    int slot;
    bool replayed;
    struct parcc_buffer *scripts; /* empty for a site with nothing to do */
    struct parcc_traffic traffic;
    long deal;    /* its serial */
    int from, to; /* states */
};

/* The directory as it stands. */
const struct parcc_directory *parcc_plan_directory(void);
/* Moves the directory on, as if the plan had been played. */
const struct parcc_plan *parcc_plan(struct parcc_deal *deal, int sites);
/* Drops all plans, and says that only rank 0 holds anything. */
void parcc_plan_forget(void);

#endif
