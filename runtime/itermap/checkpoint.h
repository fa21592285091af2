/* The state from before a speculative region, to which rank 0 returns if the region fails. */
#ifndef PARCC_ITERMAP_CHECKPOINT_H
#define PARCC_ITERMAP_CHECKPOINT_H

#include "itermap/processor.h"
#include "itermap/spans.h"

/* Whether `written`, ranges in any order, can be saved and put back. The program's part of the
 * stack starts at `frames`. If so, sets `*bytes` to their size. */
bool parcc_checkpoint_plan(const parcc_spans *written, const struct parcc_extent *extents,
                           const void *frames, long *bytes);
/* Saves what was last planned, errno and the floating-point environment. */
void parcc_checkpoint_save(void);
void parcc_checkpoint_restore(void);

#endif
