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

/* The operands, by index. Those that a routine lacks are empty. */
enum { PARCC_DENSE_A, PARCC_DENSE_B, PARCC_DENSE_C, PARCC_DENSE_OPERANDS };

static __inline__ __attribute__((__unused__)) int
parcc_dense_reads(const struct parcc_dense_call *call, int operand)
{
    return operand != PARCC_DENSE_C || call->beta != 0;
}

static __inline__ __attribute__((__unused__)) int
parcc_dense_writes(const struct parcc_dense_call *call, int operand)
{
    return (operand == PARCC_DENSE_C) == (call->routine == PARCC_DGEMM);
}

/* Unless a call is done, nothing has changed, and the library's own routine must run. It does when
 * that is faster, and for whatever makes `info` other than 0, so errors are exactly its own. */
enum parcc_dense_fate {
    PARCC_DENSE_LEFT,  /* to the library */
    PARCC_DENSE_TIMED, /* likewise, but by the cost model, which wants its time */
    PARCC_DENSE_DONE
};

enum parcc_dense_fate parcc_dense_offload(const struct parcc_dense_call *call);
/* Follows, once the call is complete either way. */
void parcc_dense_end(enum parcc_dense_fate fate);

#endif
