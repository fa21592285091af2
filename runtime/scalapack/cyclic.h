/* Matrices in ScaLAPACK's two-dimensional block-cyclic layout. Everything here is collective. */
#ifndef PARCC_SCALAPACK_CYCLIC_H
#define PARCC_SCALAPACK_CYCLIC_H

#include "scalapack/dense.h"

#include <mpi.h>
#include <stddef.h>

/* All ranks, in row-major order. */
struct parcc_grid {
    MPI_Comm comm;
    int context; /* BLACS's */
    int rank, size;
    int rows, columns;
};

/* The same grid on every call. */
const struct parcc_grid *parcc_cyclic_grid(void);

/* This rank's part of a matrix, by columns. */
struct parcc_cyclic {
    const struct parcc_dense_matrix *whole;
    int block;
    int rows;
    int descriptor[9];
    double *data;
    double *spare; /* room for one panel */
    size_t bytes;  /* of both */
};

/* Returns 0, on every rank, if some rank lacks the memory. Free the part in either case. */
int parcc_cyclic_allocate(struct parcc_cyclic *part, const struct parcc_dense_matrix *whole,
                          int block);
void parcc_cyclic_free(struct parcc_cyclic *part);
void parcc_cyclic_scatter(const struct parcc_cyclic *part);
void parcc_cyclic_gather(const struct parcc_cyclic *part);

/* The index in the whole matrix of the `local`th row or column of `owner`, one of `owners`. */
long parcc_cyclic_index(long local, int block, int owner, int owners);

#endif
