/* Times one dense call at each size: dense dgemm|dgesv|dpotrf N... */
#include <cblas.h>
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

/* Diagonally dominant, so that it can be factored in every way. */
static double *new_matrix(long n)
{
    double *a = malloc(sizeof *a * (size_t)(n * n));
    if (!a)
        abort();
    for (long k = 0; k < n * n; k++)
        a[k] = k % (n + 1) ? (double)(k * 7919 % 1009) / 1009 : (double)n;
    return a;
}

static double time_call(const char *routine, int n)
{
    double *a = new_matrix(n), *b = new_matrix(n), *c = new_matrix(n);
    int *pivots = calloc((size_t)n, sizeof *pivots);
    int info = 0;
    double start = now();
    if (strcmp(routine, "dgemm") == 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    else if (strcmp(routine, "dgesv") == 0)
        info = LAPACKE_dgesv(LAPACK_COL_MAJOR, n, 1, a, n, pivots, b, n);
    else if (strcmp(routine, "dpotrf") == 0)
        info = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, a, n);
    else
        info = -1;
    double seconds = now() - start;
    free(a), free(b), free(c), free(pivots);
    return info ? -1 : seconds;
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        double seconds = time_call(argv[1], atoi(argv[i]));
        if (seconds < 0)
            return fprintf(stderr, "%s failed\n", argv[1]), EXIT_FAILURE;
        printf("%s %s %.4f\n", argv[1], argv[i], seconds);
    }
    return EXIT_SUCCESS;
}
