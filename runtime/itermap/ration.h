/* Bounds the time lost to guards. One over many short rows can take far longer than its loop, and a
 * region that is called once would never learn that. So a guard is given up when it has used its
 * ration, and gets a larger one when the region has run for long enough to afford it. Once it has
 * passed, its time is known to the cost model, and it is rationed no more. */
#ifndef PARCC_ITERMAP_RATION_H
#define PARCC_ITERMAP_RATION_H

#include "itermap/footprint.h"

/* For a region's calls of one size. Zeroed at first. */
struct parcc_ration {
    long pieces;  /* at which the guard was last given up */
    long resumes; /* no guard runs before this time */
};

/* As parcc_guard, for a call that is `expected` to take so many nanoseconds. Also false if the
 * guard was too dear. */
bool parcc_rationed_guard(struct parcc_ration *ration, double expected,
                          const struct parcc_region *region, const void *context,
                          struct parcc_memo *memo, parcc_spans *touched);

#endif
