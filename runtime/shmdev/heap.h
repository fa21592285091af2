/* The allocator behind malloc on rank 0's main thread. */
#ifndef PARCC_SHMDEV_HEAP_H
#define PARCC_SHMDEV_HEAP_H

#include "shmdev/memory.h"

/* Serves this thread's allocations from now on, unless parcc_malloc_is_ours says otherwise. Call
 * once, on rank 0, after parcc_share_start; after MPI_Init, so that MPI's blocks stay with libc. */
void parcc_heap_start(void);

/* Whether malloc and its kin are the runtime's wrappers around libc's own: not under a sanitizer or
 * valgrind, and not when the program brings an allocator. */
bool parcc_malloc_is_ours(void);

/* These give null if the request is for libc: on another thread, or when there is no room. */
void *parcc_heap_allocate(size_t size);
void *parcc_heap_allocate_zeros(size_t size);
/* For a block that is being moved because it grew, and may well grow again. */
void *parcc_heap_allocate_growing(size_t size);

/* These take any address in a block, on any thread. */
void parcc_heap_free(void *address);
/* Tries to make the block end `size` bytes after `address`. */
bool parcc_heap_resize(void *address, size_t size);
/* The block, which has at least one byte more than was asked for: so a pointer just past an object
 * never points into the next. Empty if the address is in no block. */
struct parcc_range parcc_heap_block(const void *address);

/* Counts the events by which a live block can come to have a new extent. */
extern unsigned long parcc_heap_changes;

static __inline__ __attribute__((__unused__)) bool parcc_heap_holds(const void *address)
{
    return (uintptr_t)address - parcc_layout.heap.begin <
           __atomic_load_n(&parcc_layout.heap.end, __ATOMIC_RELAXED) - parcc_layout.heap.begin;
}

#endif
