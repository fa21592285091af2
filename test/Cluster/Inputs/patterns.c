// `patterns NAME N`: each function shows one pattern of traffic.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void product(long m, long n, long p, const double *a, const double *b, double *c)
{
    for (long i = 0; i < m; i++)
        for (long j = 0; j < p; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * p + j];
            c[i * p + j] = sum;
        }
}

static void eliminate(long n, double *a)
{
    for (long k = 0; k < n - 1; k++) {
        long p = k;
        double largest = fabs(a[k * n + k]);
        for (long i = k + 1; i < n; i++)
            if (fabs(a[i * n + k]) > largest) {
                largest = fabs(a[i * n + k]);
                p = i;
            }
        if (p != k)
            for (long j = 0; j < n; j++) {
                double swapped = a[k * n + j];
                a[k * n + j] = a[p * n + j];
                a[p * n + j] = swapped;
            }
        for (long i = k + 1; i < n; i++) {
            double factor = a[i * n + k] /= a[k * n + k];
            for (long j = k + 1; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
    }
}

static void banded(long n, const long *column, double *x, double *y)
{
    for (int t = 0; t < 200; t++) {
        for (long i = 0; i < n; i++)
            y[i] = 0.5 * (x[i] + x[column[i]]);
        double *old = x;
        x = y;
        y = old;
    }
}

static void masked(long n, double *x, double *y)
{
    for (int t = 0; t < 200; t++) {
        for (long i = 1; i < n - 1; i++)
            if (x[i] > 0.25)
                y[i] = x[i - 1] + x[i + 1];
        for (long i = 1; i < n - 1; i++)
            x[i] = 0.5 * y[i];
        if (x[1] < 0) // so that the steps are not tiled
            break;
    }
}

static void doolittle(long n, double a[n][n])
{
    for (long k = 0; k < n - 1; k++)
        for (long i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (long j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

static void residual(long n, double *x, double *y)
{
    for (int t = 0; t < 200; t++) {
        double sum = 0;
        for (long i = 1; i < n - 1; i++) {
            y[i] = 0.5 * (x[i - 1] + x[i + 1]);
            sum += (y[i] - x[i]) * (y[i] - x[i]);
        }
        printf("%a\n", sum);
        double *old = x;
        x = y;
        y = old;
    }
}

int main(int argc, char **argv)
{
    long n = atol(argv[2]), *column = malloc(n * n * sizeof *column);
    double *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b);
    double *c = calloc(n * n, sizeof *c);
    for (long i = 0; i < n * n; i++) {
        a[i] = rand() % 100 / 100.0 + (i % (n + 1) ? 0 : n * !strcmp(argv[1], "dominant"));
        b[i] = rand() % 100 / 100.0;
        column[i] = i < 50 ? i : i - rand() % 50;
    }
    if (!strcmp(argv[1], "square"))
        product(n, n, n, a, b, c);
    else if (!strcmp(argv[1], "wide"))
        product(n / 16, n, n, a, b, c);
    else if (!strcmp(argv[1], "banded"))
        banded(n * n, column, a, b);
    else if (!strcmp(argv[1], "masked"))
        masked(n * n, a, b);
    else if (!strcmp(argv[1], "residual"))
        residual(n * n, a, b);
    else if (!strcmp(argv[1], "doolittle"))
        doolittle(n, (void *)a);
    else
        eliminate(n, a);
    fwrite(a, sizeof *a, n * n, stdout);
    fwrite(b, sizeof *b, n * n, stdout);
    fwrite(c, sizeof *c, n * n, stdout);
}
