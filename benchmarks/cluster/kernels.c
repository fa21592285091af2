// Sequential kernels, for scaling across nodes.
#include "harness.h"

#include <math.h>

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

// Likewise, but it stops by the sum of the squared changes.
static void jacobi(int n, int steps, double *u, double *v)
{
    double change = 1;
    for (int t = 0; t < steps && change > 0; t++) {
        change = 0;
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++) {
                double mean = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                      u[i * n + j + 1]);
                change += (mean - u[i * n + j]) * (mean - u[i * n + j]);
                v[i * n + j] = mean;
            }
        double *old = u;
        u = v;
        v = old;
    }
    printf("%a\n", change);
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

// With partial pivoting.
static void lu(int n, double a[n][n])
{
    for (int k = 0; k < n - 1; k++) {
        int p = k;
        double largest = fabs(a[k][k]);
        for (int i = k + 1; i < n; i++) {
            if (fabs(a[i][k]) > largest) {
                largest = fabs(a[i][k]);
                p = i;
            }
        }
        for (int j = 0; j < n; j++) {
            double swapped = a[k][j];
            a[k][j] = a[p][j];
            a[p][j] = swapped;
        }
        for (int i = k + 1; i < n; i++) {
            double factor = a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= factor * a[k][j];
        }
    }
}

// Without pivoting, so parcc works on it by panels.
static void doolittle(int n, double a[n][n])
{
    for (int k = 0; k < n - 1; k++)
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

int main(int argc, char **argv)
{
    Case run = read_case(argc, argv);
    long n = run.n, square = n * n;
    if (is_kernel(&run, "stencil")) {
        double *grids = begin(&run, 2 * square, 1);
        stencil(run.n, run.steps, grids, grids + square);
    } else if (is_kernel(&run, "jacobi")) {
        double *grids = begin(&run, 2 * square, 1);
        jacobi(run.n, run.steps, grids, grids + square);
    } else if (is_kernel(&run, "nbody")) {
        double *bodies = begin(&run, 6 * n, 1);
        nbody(run.n, run.steps, (void *)bodies, (void *)(bodies + 3 * n));
    } else if (is_kernel(&run, "product")) {
        double *a = begin(&run, 3 * square, 1);
        product(run.n, (void *)a, (void *)(a + square), (void *)(a + 2 * square));
    } else if (is_kernel(&run, "doolittle")) {
        doolittle(run.n, (void *)begin(&run, square, 1));
    } else {
        lu(run.n, (void *)begin(&run, square, 1));
    }
    finish(&run);
    return 0;
}
