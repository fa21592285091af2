/* The Iteration Mapping Table. It deals a step's iterations into numbered units, each of which runs
 * in order on one rank. A rank is given a range of units, and a cursor turns that range into runs
 * of consecutive iterations. This is index arithmetic only: it needs neither MPI nor libc.
 *
 * Iterations 0 to 9 with period 4 make the units {0,4,8} {1,5,9} {2,6} {3,7}; a rank that is given
 * the first two of them runs [0,2), [4,6) and [8,10). */
#ifndef PARCC_ITERMAP_TABLE_H
#define PARCC_ITERMAP_TABLE_H

#include <stdbool.h>

/* The iterations, or units, [first, end). */
struct parcc_run {
    long first, end;
};

struct parcc_table {
    struct parcc_run iterations;
    long units;   /* less than 2^31 */
    long grain;   /* consecutive iterations in a unit */
    long period;  /* if not 0, a unit also holds the iterations a multiple of this further on */
    long skipped; /* the first period begins this far before the first iteration */
    long fixed;   /* if not 0, a run never spans two units */
    /* If not 0, the length of a list that stands in for the formula. Its entry u says which later
     * entries are the runs of unit u. */
    long listed;
};

/* These take a range that is not empty. `period` may be 0 or negative. */
struct parcc_table parcc_table_blocks(struct parcc_run iterations, long period);
/* Block-cyclic: an iteration is in the same unit whatever the range. `period` is positive. */
struct parcc_table parcc_table_cyclic(struct parcc_run iterations, long period);
struct parcc_table parcc_table_fixed(struct parcc_run iterations);

/* The part of `units` for one of `count` ranks, in proportion to its weight. The same arguments
 * give the same parts, which keeps a rank on the same data. Null `weights` are equal. */
struct parcc_run parcc_table_share(struct parcc_run units, const int *weights, int count, int rank);

struct parcc_cursor {
    const struct parcc_run *list;
    long at, limit, width, stride, floor;
};

/* A cursor over one run. */
#define PARCC_ONE_RUN(first, end)                                                                  \
    ((struct parcc_cursor){NULL, first, end, (end) - (first), (end) - (first), first})

struct parcc_cursor parcc_table_cursor(const struct parcc_table *table,
                                       const struct parcc_run *list, struct parcc_run units);
/* Gives the next run, or false at the end. */
bool parcc_cursor_next(struct parcc_cursor *cursor, struct parcc_run *run);

#endif
