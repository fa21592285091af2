/* Calls each spelling of each routine, and prints whether the result passes LAPACK's kind of test:
 * a residual within 30 n epsilon. Padding beyond the matrices must not change. */
#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 83, M = 61, K = 5, LD = 90, ROW = LAPACK_ROW_MAJOR, COL = LAPACK_COL_MAJOR };
#define AT(matrix, i, j) (matrix)[layout == ROW ? (i) * LD + (j) : (j) * LD + (i)]

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static double a[LD * LD], b[LD * LD], c[LD * LD], a0[LD * LD], b0[LD * LD], c0[LD * LD], worst;
static int pivots[LD], layout, info;
static const int n = N, m = M, k = K, ld = LD;

static void fill(void)
{
    for (int i = 0; i < LD * LD; i++) {
        a[i] = a0[i] = rand() / (double)RAND_MAX - 0.5;
        b[i] = b0[i] = rand() / (double)RAND_MAX - 0.5;
        c[i] = c0[i] = rand() / (double)RAND_MAX - 0.5;
    }
}

static void expect(double actual, double wanted, double scale)
{
    double error = fabs(actual - wanted) / scale;
    worst = isnan(error) ? INFINITY : fmax(worst, error);
}

static void expect_kept(const double *now, const double *before, int rows, int columns)
{
    for (int i = 0; i < LD; i++)
        for (int j = 0; j < LD; j++)
            if (i >= rows || j >= columns)
                expect(AT(now, i, j), AT(before, i, j), DBL_MIN);
}

static void conclude(const char *name)
{
    printf("%s: info %d, %s\n", name, info, worst < 30 * N * DBL_EPSILON ? "passed" : "FAILED");
    fflush(stdout);
    worst = info = 0;
    fill();
}

/* c = 2 a' b + beta c */
static void check_product(double beta)
{
    for (int i = 0; i < M; i++)
        for (int j = 0; j < K; j++) {
            double sum = 0;
            for (int l = 0; l < N; l++)
                sum += AT(a0, l, i) * AT(b0, l, j);
            expect(AT(c, i, j), 2 * sum + beta * AT(c0, i, j), 1);
        }
    expect_kept(c, c0, M, K);
    conclude("dgemm");
}

static void check_factors(const char *name, int rows, int columns)
{
    expect_kept(a, a0, rows, columns);
    for (int i = 0; i < rows && i < columns; i++)
        for (int j = 0; j < columns; j++) {
            double swapped = AT(a0, i, j);
            AT(a0, i, j) = AT(a0, pivots[i] - 1, j);
            AT(a0, pivots[i] - 1, j) = swapped;
        }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) {
            double sum = 0;
            for (int l = 0; l <= i && l <= j; l++)
                sum += (l == i ? 1 : AT(a, i, l)) * AT(a, l, j);
            expect(sum, AT(a0, i, j), 1);
        }
    conclude(name);
}

static void check_solution(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < K; j++) {
            double sum = 0, size = 0;
            for (int l = 0; l < N; l++) {
                sum += AT(a0, i, l) * AT(b, l, j);
                size += fabs(AT(b, l, j));
            }
            expect(sum, AT(b0, i, j), size);
        }
    expect_kept(b, b0, N, K);
    check_factors("dgesv", N, N);
}

static void dominate(void)
{
    for (int i = 0; i < N; i++)
        AT(a, i, i) = AT(a0, i, i) = N;
}

static void check_lower_cholesky(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int l = 0; l <= j; l++)
                sum += AT(a, i, l) * AT(a, j, l);
            expect(sum, AT(a0, i, j), N);
            if (j < i)
                expect(AT(a, j, i), AT(a0, j, i), DBL_MIN);
        }
    expect_kept(a, a0, N, N);
    conclude("dpotrf");
}

static void fortran(void)
{
    const double two = 2, zero = 0;
    layout = COL;
    c[0] = NAN; /* not read when beta is 0 */
    dgemm_("T", "n", &m, &k, &n, &two, a, &ld, b, &ld, &zero, c, &ld);
    check_product(0);
    dgesv_(&n, &k, a, &ld, pivots, b, &ld, &info);
    check_solution();
    dgetrf_(&n, &m, a, &ld, pivots, &info);
    check_factors("dgetrf", N, M);
    dominate();
    layout = ROW; /* so that the upper triangle reads as the lower */
    LAPACK_dpotrf("u", &n, a, &ld, &info);
    check_lower_cholesky();
}

static void c_interfaces(void)
{
    cblas_dgemm(layout, CblasTrans, CblasNoTrans, M, K, N, 2, a, LD, b, LD, 3, c, LD);
    check_product(3);
    info = LAPACKE_dgesv(layout, N, K, a, LD, pivots, b, LD);
    check_solution();
    info = LAPACKE_dgetrf(layout, M, N, a, LD, pivots);
    check_factors("dgetrf", M, N);
    dominate();
    info = LAPACKE_dpotrf(layout, 'L', N, a, LD);
    check_lower_cholesky();
}

static void failures(void)
{
    layout = COL;
    for (int i = 0; i < N; i++)
        AT(a, i, 40) = AT(a0, i, 40) = 0;
    info = LAPACKE_dgesv(COL, N, K, a, LD, pivots, b, LD);
    expect_kept(b, b0, 0, 0);
    check_factors("singular", N, N);
    dominate();
    AT(a, 70, 70) = -1;
    info = LAPACKE_dpotrf(COL, 'L', N, a, LD);
    conclude("indefinite");
    a[1] = NAN;
    info = LAPACKE_dgetrf(COL, N, N, a, LD, pivots);
    conclude("not a number");
    info = LAPACKE_dgetrf(ROW, N, N, a, N - 1, pivots);
    conclude("too narrow");
}

int main(void)
{
    fill();
    fortran();
    for (layout = ROW; layout <= COL; layout++)
        c_interfaces();
    failures();
    return 0;
}
