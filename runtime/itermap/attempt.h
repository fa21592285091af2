/* Runs a kernel that may turn out to have had no right to run. */
#ifndef PARCC_ITERMAP_ATTEMPT_H
#define PARCC_ITERMAP_ATTEMPT_H

#include "itermap/support.h"
#include "itermap/table.h"

typedef void parcc_kernel_fn(const void *context, long offset, long first, long end,
                             struct parcc_log *log);

/* False if the kernel called parcc_abandon, or faulted. */
bool parcc_attempt(parcc_kernel_fn *kernel, const void *context, long offset,
                   struct parcc_run iterations, struct parcc_log *log);
/* Gives the fault signals, which the first attempt takes over, back to the program. */
void parcc_attempts_end(void);

#endif
