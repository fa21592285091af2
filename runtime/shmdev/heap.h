/* The allocator behind malloc on rank 0's main thread. */
#ifndef PARCC_SHMDEV_HEAP_H
#define PARCC_SHMDEV_HEAP_H

#include "shmdev/os.h"

/* Serves this thread's allocations from now on: from `file`, the result of parcc_share_start, or
 * from private memory if that is negative. Does nothing if malloc is not libc's own. Call once, on
 * rank 0, after parcc_memory_start; after MPI_Init, so that MPI's own blocks stay with libc. */
void parcc_heap_start(int file);

#endif
