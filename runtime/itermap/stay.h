/* A stay is a stretch of the program in which rank 0 announces all that it touches (abi.h). Regions
 * within it leave their data on other nodes, and decide on spreading as the steps of one region do.
 * Its thread holds the runtime throughout, and lends it to each region. */
#ifndef PARCC_ITERMAP_STAY_H
#define PARCC_ITERMAP_STAY_H

#include "itermap/region.h"

/* Whether this thread is in a stay, and between two regions. It then has the runtime until
 * parcc_stay_take_back, which returns false if there was no loan. */
bool parcc_stay_lend(void);
bool parcc_stay_take_back(void);

/* Whether a region that is about to test its guard should join the stay. If not, it makes its own
 * choices, and leaves nothing behind. */
bool parcc_stay_invites(const struct parcc_demand *demand);
/* For one that has passed it: hands it what the stay has done so far, and takes that back. */
void parcc_stay_join(struct parcc_visit *visit);
void parcc_stay_part(struct parcc_visit *visit);

/* Whether the running region has joined a stay. Its steps then recur, but with no promise that the
 * memory which their footprints read is as it was. */
bool parcc_stay_joined(void);
/* Equal for two calls of such a region if their guards saw the same tables and objects. */
long parcc_stay_sight(void);

/* Whether a step is not worth remembering. */
bool parcc_runs_once(const struct parcc_step *step);

#endif
