/* An ordered sum need not send its terms to rank 0. Each site keeps its log, and the context goes
 * from site to site in the order of their iterations, to be merged into at each. */
#ifndef PARCC_ITERMAP_BATON_H
#define PARCC_ITERMAP_BATON_H

#include "itermap/task.h"

/* One site's place in the round, which begins and ends at rank 0. */
struct parcc_leg {
    long merge; /* as parcc_task_code takes it */
    int from, to;
};

/* Totals that travel with the context. */
struct parcc_tally {
    long logged;  /* bytes */
    long merging; /* nanoseconds */
};

/* On rank 0, once it has merged its own records. Returns the other sites' totals. */
struct parcc_tally parcc_baton_circle(struct parcc_leg leg, void *context, long size);
/* On another site. Empties `records`. The context is on its way once parcc_link_wait is done. */
void parcc_baton_carry(struct parcc_leg leg, const struct parcc_task *task, parcc_records *records,
                       struct parcc_outcome *outcome);

#endif
