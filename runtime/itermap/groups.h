/* The Group Table of a step with indirect subscripts, built at run time by its inspector. */
#ifndef PARCC_ITERMAP_GROUPS_H
#define PARCC_ITERMAP_GROUPS_H

#include "itermap/spans.h"
#include "itermap/table.h"

struct parcc_grouping {
    struct parcc_table table;
    PARCC_VECTOR(struct parcc_run) list;
    struct parcc_buffer inputs; /* what the table was built from */
};

/* A step's last few tables, for buffers that swap. Empty when zeroed. */
struct parcc_groups {
    struct parcc_grouping kept[3];
    int oldest;
    long reports; /* expected of an iteration, or 0 */
};

/* A table of `units` units in which iterations that conflict share a unit. A kept one serves if it
 * was built from the same context and the same `inspected` bytes. */
const struct parcc_grouping *parcc_groups_find(struct parcc_groups *groups,
                                               const struct parcc_step *step, const void *context,
                                               long context_size, struct parcc_run iterations,
                                               const parcc_spans *inspected, int units);

/* Nanoseconds that building one would take, by the first iteration if memory is there to look at.
 */
double parcc_groups_time(struct parcc_groups *groups, const struct parcc_step *step,
                         const void *context, struct parcc_run iterations, bool may_look);

#endif
