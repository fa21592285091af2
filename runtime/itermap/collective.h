/* Lets rank 0 borrow all ranks for code that does its own MPI, such as a parallel library. */
#ifndef PARCC_ITERMAP_COLLECTIVE_H
#define PARCC_ITERMAP_COLLECTIVE_H

/* A user of this header defines it, with any value. MPI is then started even on one node. */
extern const int parcc_needs_mpi __attribute__((__weak__));

/* How many ranks could join now: 1 in a region, on a thread but the first, or in a forked child. */
int parcc_collective_ranks(void);
int parcc_collective_is_forced(void);
/* Every rank of MPI_COMM_WORLD calls `function`, which is in the executable, with a copy of the
 * bytes. For rank 0, when parcc_collective_ranks is more than 1. */
void parcc_collective(void (*function)(const void *arguments), const void *arguments, long size);

/* For the runtime: allows the calls above, and is a summoned worker's part in one. */
void parcc_collective_start(int ranks);
void parcc_collective_join(void);

#endif
