// Poisson's equation by red-black over-relaxation, on matrices indexed from 1.
// small: 23 9
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EPS 1.0e-9

/* A matrix m[rlo..rhi][clo..chi], for lower bounds of 0 or 1. */
static double **new_matrix(long rlo, long rhi, long clo, long chi)
{
    long i, nrow = rhi - rlo + 1, ncol = chi - clo + 1;
    double **m = (double **)malloc((nrow + 1) * sizeof(double *)) + 1 - rlo;

    m[rlo] = (double *)calloc(nrow * ncol + 1, sizeof(double)) + 1 - clo;
    for (i = rlo + 1; i <= rhi; i++)
        m[i] = m[i - 1] + ncol;
    return m;
}

static int relax(double **u, double **f, int n, int maxits, double *norm)
{
    int it, colour, i, j;
    double resid, total = 0.0, omega = 2.0 / (1.0 + sin(M_PI / n));

    for (it = 1; it <= maxits; it++) {
        total = 0.0;
        for (colour = 0; colour <= 1; colour++) {
            // omp: parallel for private(j, resid) reduction(+:total)
            for (i = 2; i < n; i++) {
                for (j = 2 + (i + colour) % 2; j < n; j += 2) {
                    resid = u[i + 1][j] + u[i - 1][j] + u[i][j + 1] + u[i][j - 1] - 4.0 * u[i][j] -
                            f[i][j];
                    total += fabs(resid);
                    u[i][j] += 0.25 * omega * resid;
                }
            }
        }
        if (total < EPS)
            break;
    }
    *norm = total;
    return it;
}

int main(int argc, char **argv)
{
    int i, j, its;
    int n = argc > 1 ? atoi(argv[1]) : 1025, maxits = argc > 2 ? atoi(argv[2]) : 1500;
    double **u = new_matrix(1, n, 1, n), **f = new_matrix(1, n, 1, n);
    double h = 1.0 / (n - 1), norm, mean = 0.0;

    for (i = 1; i <= n; i++)
        for (j = 1; j <= n; j++)
            f[i][j] = h * h * (sin(5.0 * h * i) + cos(3.0 * h * j));
    its = relax(u, f, n, maxits, &norm);
    for (i = 1; i <= n; i++)
        for (j = 1; j <= n; j++)
            mean += u[i][j] * h * h;
    printf("stopped at sweep %d\nresidual %.17g\nmean %.17g\n", its, norm, mean);
    return 0;
}
