/* Huge pages for shared memory, made by a thread in one worker while rank 0 runs on. */
#ifndef PARCC_SHMDEV_HUGE_H
#define PARCC_SHMDEV_HUGE_H

#include "shmdev/wait.h"

enum parcc_huge_area { PARCC_HUGE_DATA, PARCC_HUGE_HEAP, PARCC_HUGE_STACK, PARCC_HUGE_AREAS };

enum { PARCC_HUGE_MEMO = 1 << 15 };

/* What rank 0 and that thread tell each other, in the shared file at the position of the null
 * pointer. All are hints: a stale one costs time or memory, and changes no byte. */
struct parcc_huge_board {
    struct parcc_range areas[PARCC_HUGE_AREAS];
    uintptr_t needed_begin, needed_end; /* extents that rank 0 is waiting for */
    long paused_until;                  /* no huge pages are made before this time */
    bool served, stopped;
    struct parcc_bell bell;         /* rung when faults are to be expected */
    uint32_t made[PARCC_HUGE_MEMO]; /* a hash table of the numbers of the extents dealt with */
};

struct parcc_huge_board *parcc_huge_board(int file);

/* On rank 0. */
void parcc_huge_watch(struct parcc_huge_board *board, enum parcc_huge_area area,
                      struct parcc_range range);
/* Makes the extents that lie wholly in a shared range huge now, with the thread's help. */
void parcc_huge_make_all(struct parcc_huge_board *board, struct parcc_range range);
/* Says that pages have been dropped. */
void parcc_huge_forget(struct parcc_huge_board *board, struct parcc_range range);
void parcc_huge_stop(struct parcc_huge_board *board);

/* On a worker. Starts the thread, unless another worker has or rank 0 shares nothing. */
void parcc_huge_serve(int file, long offset);

#endif
