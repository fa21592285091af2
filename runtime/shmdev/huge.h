/* Huge pages for shared memory, mostly made by a thread in one worker while rank 0 runs on. All of
 * this is advice: a stale notice costs time or memory, and changes no byte. */
#ifndef PARCC_SHMDEV_HUGE_H
#define PARCC_SHMDEV_HUGE_H

#include "shmdev/os.h"

/* On each worker, with the file that its host handed over. Starts the thread, unless another worker
 * has or rank 0 shares nothing in it. */
void parcc_huge_serve(int file);

/* The rest is for rank 0, once this has succeeded. */
bool parcc_huge_start(int file);
void parcc_huge_stop(void);

enum parcc_huge_area { PARCC_HUGE_DATA, PARCC_HUGE_HEAP, PARCC_HUGE_STACK, PARCC_HUGE_AREAS };
void parcc_huge_watch(enum parcc_huge_area area, struct parcc_range range);
/* Says that faults are to be expected soon. */
void parcc_huge_expect(void);
/* Makes the pages that a range touches huge now, with the thread's help. */
void parcc_huge_make_all(struct parcc_range range);
/* Says that pages have been dropped. */
void parcc_huge_forget(struct parcc_range range);

#endif
