// `sparse N STEPS`: repeated products with a matrix in CSR format that has 40 entries a row.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = atol(argv[1]), steps = atol(argv[2]);
    long *start = malloc((n + 1) * sizeof *start), *column = malloc(40 * n * sizeof *column);
    double *value = malloc(40 * n * sizeof *value);
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    for (long k = 0; k < 40 * n; k++) {
        start[k / 40 + 1] = k + 1;
        column[k] = rand() % n;
        x[k / 40] = value[k] = rand() % 50 / 1000.0;
    }
    start[0] = 0;
    for (long t = 0; t < steps; t++) {
        for (long i = 0; i < n; i++) {
            double sum = 0;
            for (long k = start[i]; k < start[i + 1]; k++)
                sum += value[k] * x[column[k]];
            y[i] = sum;
        }
        double *old = x;
        x = y;
        y = old;
    }
    fwrite(x, sizeof *x, n, stdout);
}
