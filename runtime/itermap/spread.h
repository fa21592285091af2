/* Decides when a region's data spreads to other nodes, to how many, and which steps follow it.
 * Steps cannot try these choices one by one, as they do on a node, since each would move the data
 * from under the others. Times are in nanoseconds. */
#ifndef PARCC_ITERMAP_SPREAD_H
#define PARCC_ITERMAP_SPREAD_H

#include "itermap/round.h"

/* For one call of a region. Zeroed at first. */
struct parcc_spread {
    int sites;           /* more than 1 while the data is spread */
    long period;         /* the latest of a sliding step */
    double credit, peak; /* time gained so far, and its most */
    double stake;        /* what may be lost beyond half of that */
    long charged;        /* parcc_remote_time, when it was last counted */
    double retired;      /* no spreading before the region has done this much work */
};

/* The time of a region's call if it may use other nodes, or -1 if that should not be tried. On rank
 * 0's node alone it is predicted to take `on_node`. */
double parcc_spread_predict(const struct parcc_model *model, const struct parcc_demand *demand,
                            double on_node);
/* Sets the call's team and returns true, if it should span nodes. */
bool parcc_spread_choose(struct parcc_call *call, const struct parcc_model *model, double work);
/* Reports any step that ran while the data was spread. */
void parcc_spread_observe(struct parcc_call *call);

#endif
