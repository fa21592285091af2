// `stencil N STEPS`: a plain five-point stencil that swaps its grids.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = atol(argv[1]), steps = atol(argv[2]);
    double *u = calloc(n * n, sizeof *u), *v = calloc(n * n, sizeof *v);
    for (long i = 0; i < n * n; i++)
        u[i] = rand() % 100;
    for (long t = 0; t < steps; t++) {
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                       u[i * n + j + 1]);
        double *old = u;
        u = v;
        v = old;
    }
    fwrite(u, sizeof *u, n * n, stdout);
}
