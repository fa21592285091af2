/* Stand-ins for the Fortran, CBLAS and LAPACKE spellings of each routine. parcc renames the
 * program's calls of NAME to parcc_NAME, and defines PARCC_CALLS_NAME, so that only the libraries
 * which the program needed are needed still. */
#include "embedding.h"
#include "scalapack/dense.h"

#include <stddef.h>

/* As CBLAS and LAPACKE number them. */
enum { PARCC_ROW_MAJOR = 101, PARCC_COLUMN_MAJOR = 102 };
enum { PARCC_PLAIN = 111, PARCC_TRANSPOSED = 112, PARCC_CONJUGATED = 113 };

/* An unknown layout or transposition gives a matrix that is refused for its leading dimension. */
static __attribute__((__unused__)) struct parcc_dense_matrix
parcc_dense_view(int layout, int transposition, const double *data, int rows, int columns,
                 int leading)
{
    struct parcc_dense_matrix matrix = {(double *)data, rows, columns, leading, 0};
    matrix.by_rows = (layout == PARCC_ROW_MAJOR) == (transposition == PARCC_PLAIN);
    if (layout < PARCC_ROW_MAJOR || layout > PARCC_COLUMN_MAJOR || transposition < PARCC_PLAIN ||
        transposition > PARCC_CONJUGATED)
        matrix.leading = 0;
    return matrix;
}

static __attribute__((__unused__)) int parcc_dense_transposition(char letter)
{
    switch (letter) {
    case 'N':
    case 'n':
        return PARCC_PLAIN;
    case 'T':
    case 't':
    case 'C':
    case 'c':
        return PARCC_TRANSPOSED;
    default:
        return 0;
    }
}

static __attribute__((__unused__)) enum parcc_dense_fate
parcc_dense_gemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha,
                 const double *a, int lda, const double *b, int ldb, double beta, double *c,
                 int ldc)
{
    struct parcc_dense_call call = {.routine = PARCC_DGEMM, .alpha = alpha, .beta = beta};
    call.a = parcc_dense_view(layout, trans_a, a, m, k, lda);
    call.b = parcc_dense_view(layout, trans_b, b, k, n, ldb);
    call.c = parcc_dense_view(layout, PARCC_PLAIN, c, m, n, ldc);
    return parcc_dense_offload(&call);
}

static __attribute__((__unused__)) enum parcc_dense_fate
parcc_dense_gesv(int layout, int n, int nrhs, double *a, int lda, int *pivots, double *b, int ldb)
{
    struct parcc_dense_call call = {.routine = PARCC_DGESV, .pivots = pivots};
    call.a = parcc_dense_view(layout, PARCC_PLAIN, a, n, n, lda);
    call.b = parcc_dense_view(layout, PARCC_PLAIN, b, n, nrhs, ldb);
    return parcc_dense_offload(&call);
}

static __attribute__((__unused__)) enum parcc_dense_fate
parcc_dense_getrf(int layout, int m, int n, double *a, int lda, int *pivots)
{
    struct parcc_dense_call call = {.routine = PARCC_DGETRF, .pivots = pivots};
    call.a = parcc_dense_view(layout, PARCC_PLAIN, a, m, n, lda);
    return parcc_dense_offload(&call);
}

static __attribute__((__unused__)) enum parcc_dense_fate
parcc_dense_potrf(int layout, char triangle, int n, double *a, int lda)
{
    struct parcc_dense_call call = {.routine = PARCC_DPOTRF};
    call.triangle = (char)(triangle & ~('a' - 'A'));
    call.a = parcc_dense_view(layout, PARCC_PLAIN, a, n, n, lda);
    return call.triangle == 'U' || call.triangle == 'L' ? parcc_dense_offload(&call)
                                                        : PARCC_DENSE_LEFT;
}

#ifdef PARCC_CALLS_dgemm_
void parcc_real_dgemm(const char *, const char *, const int *, const int *, const int *,
                      const double *, const double *, const int *, const double *, const int *,
                      const double *, double *, const int *, size_t, size_t) __asm__("dgemm_");

PARCC_SHARED void parcc_dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n,
                               const int *k, const double *alpha, const double *a, const int *lda,
                               const double *b, const int *ldb, const double *beta, double *c,
                               const int *ldc)
{
    enum parcc_dense_fate fate = parcc_dense_gemm(
        PARCC_COLUMN_MAJOR, parcc_dense_transposition(*trans_a),
        parcc_dense_transposition(*trans_b), *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
    if (fate != PARCC_DENSE_DONE)
        parcc_real_dgemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, 1, 1);
    parcc_dense_end(fate);
}
#endif

#ifdef PARCC_CALLS_cblas_dgemm
void parcc_real_cblas_dgemm(int, int, int, int, int, int, double, const double *, int,
                            const double *, int, double, double *, int) __asm__("cblas_dgemm");

PARCC_SHARED void parcc_cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k,
                                    double alpha, const double *a, int lda, const double *b,
                                    int ldb, double beta, double *c, int ldc)
{
    enum parcc_dense_fate fate =
        parcc_dense_gemm(layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    if (fate != PARCC_DENSE_DONE)
        parcc_real_cblas_dgemm(layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c,
                               ldc);
    parcc_dense_end(fate);
}
#endif

#ifdef PARCC_CALLS_dgesv_
void parcc_real_dgesv(const int *, const int *, double *, const int *, int *, double *, const int *,
                      int *) __asm__("dgesv_");

PARCC_SHARED void parcc_dgesv_(const int *n, const int *nrhs, double *a, const int *lda,
                               int *pivots, double *b, const int *ldb, int *info)
{
    enum parcc_dense_fate fate =
        parcc_dense_gesv(PARCC_COLUMN_MAJOR, *n, *nrhs, a, *lda, pivots, b, *ldb);
    *info = 0;
    if (fate != PARCC_DENSE_DONE)
        parcc_real_dgesv(n, nrhs, a, lda, pivots, b, ldb, info);
    parcc_dense_end(fate);
}
#endif

#ifdef PARCC_CALLS_LAPACKE_dgesv
int parcc_real_LAPACKE_dgesv(int, int, int, double *, int, int *, double *,
                             int) __asm__("LAPACKE_dgesv");

PARCC_SHARED int parcc_LAPACKE_dgesv(int layout, int n, int nrhs, double *a, int lda, int *pivots,
                                     double *b, int ldb)
{
    enum parcc_dense_fate fate = parcc_dense_gesv(layout, n, nrhs, a, lda, pivots, b, ldb);
    int info = fate == PARCC_DENSE_DONE
                   ? 0
                   : parcc_real_LAPACKE_dgesv(layout, n, nrhs, a, lda, pivots, b, ldb);
    parcc_dense_end(fate);
    return info;
}
#endif

#ifdef PARCC_CALLS_dgetrf_
void parcc_real_dgetrf(const int *, const int *, double *, const int *, int *,
                       int *) __asm__("dgetrf_");

PARCC_SHARED void parcc_dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots,
                                int *info)
{
    enum parcc_dense_fate fate = parcc_dense_getrf(PARCC_COLUMN_MAJOR, *m, *n, a, *lda, pivots);
    *info = 0;
    if (fate != PARCC_DENSE_DONE)
        parcc_real_dgetrf(m, n, a, lda, pivots, info);
    parcc_dense_end(fate);
}
#endif

#ifdef PARCC_CALLS_LAPACKE_dgetrf
int parcc_real_LAPACKE_dgetrf(int, int, int, double *, int, int *) __asm__("LAPACKE_dgetrf");

PARCC_SHARED int parcc_LAPACKE_dgetrf(int layout, int m, int n, double *a, int lda, int *pivots)
{
    enum parcc_dense_fate fate = parcc_dense_getrf(layout, m, n, a, lda, pivots);
    int info =
        fate == PARCC_DENSE_DONE ? 0 : parcc_real_LAPACKE_dgetrf(layout, m, n, a, lda, pivots);
    parcc_dense_end(fate);
    return info;
}
#endif

#ifdef PARCC_CALLS_dpotrf_
void parcc_real_dpotrf(const char *, const int *, double *, const int *, int *,
                       size_t) __asm__("dpotrf_");

PARCC_SHARED void parcc_dpotrf_(const char *triangle, const int *n, double *a, const int *lda,
                                int *info)
{
    enum parcc_dense_fate fate = parcc_dense_potrf(PARCC_COLUMN_MAJOR, *triangle, *n, a, *lda);
    *info = 0;
    if (fate != PARCC_DENSE_DONE)
        parcc_real_dpotrf(triangle, n, a, lda, info, 1);
    parcc_dense_end(fate);
}
#endif

#ifdef PARCC_CALLS_LAPACKE_dpotrf
int parcc_real_LAPACKE_dpotrf(int, char, int, double *, int) __asm__("LAPACKE_dpotrf");

PARCC_SHARED int parcc_LAPACKE_dpotrf(int layout, char triangle, int n, double *a, int lda)
{
    enum parcc_dense_fate fate = parcc_dense_potrf(layout, triangle, n, a, lda);
    int info =
        fate == PARCC_DENSE_DONE ? 0 : parcc_real_LAPACKE_dpotrf(layout, triangle, n, a, lda);
    parcc_dense_end(fate);
    return info;
}
#endif
