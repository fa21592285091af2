/* In-place sharing: rank 0's own memory, as its node's workers see it through their mirrors. */
#ifndef PARCC_SHMDEV_SHARE_H
#define PARCC_SHMDEV_SHARE_H

#include "shmdev/os.h"

/* Moves the executable's data, the main stack and the heap onto a memory file, and returns it for
 * parcc_mirror_open. Negative if nothing is shared. Call once, on rank 0's main thread, between
 * parcc_memory_start and parcc_heap_start. */
int parcc_share_start(void);

/* Bracket each region, on one thread at a time: a fork waits for the release. A fork also ends
 * sharing for good, which parcc_share_hold reports by returning false. Workers must then call
 * parcc_mirror_detach before they next touch their mirrors. */
bool parcc_share_hold(void);
void parcc_share_release(void);

/* Whether the mirrors on this node show the very bytes [begin, end). A few comparisons. */
bool parcc_shared(uintptr_t begin, uintptr_t end);
/* Says that a region is about to touch these ranges, in `work` operations. If they are few enough
 * bytes for that to be most of them, they get huge pages. Call while holding. */
void parcc_share_prepare(const struct parcc_range *ranges, long count, double work);

/* For the allocator. These work whether or not memory is shared. */

/* Moves the end of the heap to a multiple of PARCC_HUGE_PAGE. New memory is zero. */
bool parcc_share_resize_heap(uintptr_t end);
/* Returns whole pages to the system, leaving zeros. */
void parcc_share_discard(struct parcc_range range);
/* Says that memory which has no pages yet is about to be handed to the program. */
void parcc_share_expect(struct parcc_range range);
/* Ends sharing, as a fork does. */
void parcc_share_stop(void);

#endif
