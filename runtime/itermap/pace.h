/* The relative speeds of a node's ranks. Once the cost model has chosen a team, crew.c divides a
 * step among its ranks in proportion to these. It reads no clock. */
#ifndef PARCC_ITERMAP_PACE_H
#define PARCC_ITERMAP_PACE_H

enum { PARCC_PACE_EVEN = 1024 }; /* the host's speed */

/* What one rank did in a step whose units cost the same. */
struct parcc_stint {
    long units, nanoseconds;
};

/* Moves a guest's `speed` towards what the step showed, and returns its weight from now on. Both
 * start at PARCC_PACE_EVEN. */
int parcc_pace_follow(int *speed, int weight, struct parcc_stint guest, struct parcc_stint host);

#endif
