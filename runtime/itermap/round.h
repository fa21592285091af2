/* Runs one call of a step on the team that was chosen for it. */
#ifndef PARCC_ITERMAP_ROUND_H
#define PARCC_ITERMAP_ROUND_H

#include "itermap/cost.h"
#include "itermap/deal.h"
#include "itermap/groups.h"
#include "itermap/task.h"

/* What a step keeps from call to call. Zeroed at first. */
struct parcc_history {
    struct parcc_groups groups;
    struct parcc_cycles cycles;
    struct parcc_course course; /* of a roving sum on rank 0's node, the last time */
    bool inspected; /* the first inspection is an investment, and says nothing of later calls */
    double iteration_log, chunk_log; /* the last round's bytes for each, or 0 */
    struct parcc_placement {
        long spreads, spread; /* how often it has been asked to lead one, and the one it is in */
        long calls;           /* in that */
        bool follows;         /* the data to other nodes */
    } placement;
};

struct parcc_call {
    const struct parcc_step *step;
    struct parcc_history *history;
    void *context;
    struct parcc_run iterations;
    long period;
    double work;
    struct parcc_assignment assignment;
    struct parcc_team team;

    bool lasting, overlaps; /* as in parcc_hand */

    struct parcc_outcome outcome;
    long own_busy, merging; /* rank 0's nanoseconds in kernels, and in merges */
};

/* How the call would be dealt to its team's sites. */
const struct parcc_deal *parcc_rounds_deal(struct parcc_call *call, double expected);
/* One rank is `expected` to take so many nanoseconds. */
void parcc_rounds_run(struct parcc_call *call, double expected);
/* On rank 0 alone and with no bookkeeping, while no other node holds data. */
void parcc_rounds_briefly(const struct parcc_step *step, void *context, long lower, long upper);

#endif
