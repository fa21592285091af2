// `kernels NAME SIZE STEPS` prints a hash of the result, and on stderr the kernel's seconds. Its
// data starts and ends on rank 0, so that time includes the scatter and the gather.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void stencil(int n, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                       u[i * n + j + 1]);
        double *old = u;
        u = v;
        v = old;
    }
}

static void product(int n, double a[n][n], double b[n][n], double c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
}

static void nbody(int n, int steps, double x[n][3], double v[n][3])
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) {
            double ax = 0, ay = 0, az = 0;
            for (int j = 0; j < n; j++) {
                double dx = x[j][0] - x[i][0], dy = x[j][1] - x[i][1], dz = x[j][2] - x[i][2];
                double square = dx * dx + dy * dy + dz * dz + 1e-4;
                double pull = 1 / (square * sqrt(square));
                ax += pull * dx;
                ay += pull * dy;
                az += pull * dz;
            }
            v[i][0] += 1e-6 * ax;
            v[i][1] += 1e-6 * ay;
            v[i][2] += 1e-6 * az;
        }
        for (int i = 0; i < n; i++)
            for (int d = 0; d < 3; d++)
                x[i][d] += 1e-3 * v[i][d];
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: kernels stencil|product|nbody SIZE STEPS\n", stderr);
        return 2;
    }
    int n = (int)strtol(argv[2], NULL, 10), steps = (int)strtol(argv[3], NULL, 10);
    long count = strcmp(argv[1], "nbody") == 0 ? 3L * n : (long)n * n;
    double *a = malloc(3 * count * sizeof *a), *b = a + count, *c = b + count;
    unsigned long hash = 1;
    if (!a)
        return 1;
    for (long i = 0; i < 3 * count; i++) {
        hash = hash * 6364136223846793005u + (hash >> 32) + 1;
        a[i] = (double)(hash >> 11) * 0x1p-53;
    }

    double began = now();
    if (strcmp(argv[1], "stencil") == 0)
        stencil(n, steps, a, b);
    else if (strcmp(argv[1], "nbody") == 0)
        nbody(n, steps, (void *)a, (void *)b);
    else
        product(n, (void *)a, (void *)b, (void *)c);
    fprintf(stderr, "seconds %f\n", now() - began);

    for (long i = 0; i < 3 * count; i++) {
        unsigned long bits;
        memcpy(&bits, &a[i], sizeof bits);
        hash = (hash ^ bits) * 1099511628211u + (hash >> 32);
    }
    printf("%016lx\n", hash);
    free(a);
    return 0;
}
