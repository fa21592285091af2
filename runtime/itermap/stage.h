/* Memory that rank 0 cannot share in place, such as the program's own mappings and other threads'
 * stacks, reaches the ranks of its node as a copy in the file behind their mirrors. */
#ifndef PARCC_ITERMAP_STAGE_H
#define PARCC_ITERMAP_STAGE_H

#include "itermap/access.h"
#include "shmdev/mirror.h"

/* On rank 0. If its memory is `shared` through `mirror->file`, only the rest is ever copied. */
void parcc_stage_start(const struct parcc_mirror *mirror, bool shared);
/* Bracket a region. */
void parcc_stage_hold(void);
void parcc_stage_release(void);

/* Whether other ranks can reach the mapped bytes of some ranges at all. Adds to `*staged_bytes` how
 * many of them would be copied. */
bool parcc_stage_survey(const parcc_spans *touched, long *staged_bytes);

/* Bracket a fork and join. If the first returns false, the guests must not run. */
bool parcc_stage_in(const struct parcc_access *access);
void parcc_stage_out(void);

#endif
