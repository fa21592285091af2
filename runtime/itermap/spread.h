/* Decides when a region's data spreads to other nodes, to how many, and which steps follow it. */
#ifndef PARCC_ITERMAP_SPREAD_H
#define PARCC_ITERMAP_SPREAD_H

#include "itermap/round.h"

/* For one call of a region. Zeroed at first. */
struct parcc_spread {
    int sites;
};

/* The time of a region's call on other nodes, or -1 if it should not be tried. On rank 0's node
 * alone it is predicted to take `on_node`. */
double parcc_spread_predict(const struct parcc_model *model, const struct parcc_demand *demand,
                            double on_node);
/* Sets the call's team and returns true, if it should span nodes. */
bool parcc_spread_choose(struct parcc_call *call, const struct parcc_model *model, double work);
/* Reports any step that ran while the data was spread. */
void parcc_spread_observe(const struct parcc_call *call, long time);

#endif
