/* The Group Table of a step with indirect subscripts, built at run time by its inspector. */
#ifndef PARCC_ITERMAP_GROUPS_H
#define PARCC_ITERMAP_GROUPS_H

#include "itermap/spans.h"
#include "itermap/table.h"

/* Empty when zeroed. */
struct parcc_groups {
    struct parcc_table table;
    PARCC_VECTOR(struct parcc_run) list;
    struct parcc_buffer inputs; /* what the table was built from */
};

/* Leaves a table of `units` units in which iterations that conflict share a unit. The last one is
 * kept if it was built from the same context and the same `inspected` bytes. */
void parcc_groups_update(struct parcc_groups *groups, const struct parcc_step *step,
                         const void *context, long context_size, struct parcc_run iterations,
                         const parcc_spans *inspected, int units);

#endif
