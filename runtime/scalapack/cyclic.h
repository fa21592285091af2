/* Matrices in ScaLAPACK's two-dimensional block-cyclic layout. All of the grid take part in each
 * call. */
#ifndef PARCC_SCALAPACK_CYCLIC_H
#define PARCC_SCALAPACK_CYCLIC_H

#include "scalapack/dense.h"

#include <mpi.h>
#include <stddef.h>

/* Some ranks, rank 0 among them, in row-major order. */
struct parcc_cyclic_grid {
    MPI_Comm comm;
    int context; /* BLACS's */
    int rank, size;
    int rows, columns;
};

/* On all ranks of the job. The first call makes the grid, of the `count` ranks listed or else of
 * all. Returns whether this rank is in it. */
int parcc_cyclic_enlist(const int *ranks, int count);
const struct parcc_cyclic_grid *parcc_cyclic_grid(void);

/* This rank's part of a matrix, by columns. */
struct parcc_cyclic {
    const struct parcc_dense_matrix *whole;
    int block;
    int rows;
    int descriptor[9];
    double *data;
    double *spare; /* room for one panel */
};

/* Each operand has its own memory, whose contents are arbitrary. Returns 0, on every rank, if some
 * rank lacks it. */
int parcc_cyclic_allocate(struct parcc_cyclic *part, const struct parcc_dense_matrix *whole,
                          int block, int operand);
/* Lets the kernel take the memory back if it needs to. Fresh pages cost more than copying. */
void parcc_cyclic_release(void);
void parcc_cyclic_scatter(const struct parcc_cyclic *part);
void parcc_cyclic_gather(const struct parcc_cyclic *part);

/* The index in the whole matrix of the `local`th row or column of `owner`, one of `owners`. */
long parcc_cyclic_index(long local, int block, int owner, int owners);

#endif
