/* Runs a dense linear algebra call on all ranks, through ScaLAPACK. Embedded only on request. */
#ifndef PARCC_SCALAPACK_DENSE_H
#define PARCC_SCALAPACK_DENSE_H

enum parcc_dense_routine { PARCC_DGEMM, PARCC_DGESV, PARCC_DGETRF, PARCC_DPOTRF };

/* A matrix in rank 0's memory. */
struct parcc_dense_matrix {
    double *data;
    int rows, columns;
    int leading; /* the distance between columns, or between rows if `by_rows` */
    int by_rows;
};

/* dgemm is c = alpha a b + beta c. The others factor a, and dgesv solves for b. */
struct parcc_dense_call {
    enum parcc_dense_routine routine;
    struct parcc_dense_matrix a, b, c;
    double alpha, beta;
    char triangle;
    int *pivots;
};

/* Returns 0, having changed nothing, if the library's own routine must run: when that is faster,
 * and for whatever makes `info` other than 0. So errors are reported exactly as it reports them. */
int parcc_dense_offload(const struct parcc_dense_call *call);

#endif
