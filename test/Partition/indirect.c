// A footprint follows indirect subscripts, unless the region changes them.
// RUN: %translate %s | FileCheck %s
// RUN: %differential %s %quickly --ranks 5
#include "Inputs/data.h"

// CHECK-LABEL: _1_footprint(const void
// CHECK: if (parcc_exact(footprint, 0))
// CHECK: parcc_reads(footprint, &value[k], 8L)
// CHECK: parcc_reads(footprint, &column[k], 4L)
// CHECK: parcc_reads(footprint, &x[column[k]], 8L)
// CHECK: } else {
// CHECK: parcc_object(
static void power(int n, const int *start, const int *column, const double *value, double *x,
                  double *y)
{
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < n; i++) { // splits
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++)
                sum += value[k] * x[column[k]];
            y[i] = sum;
        }
        for (int i = 0; i < n; i++)
            x[i] = y[i] / 2;
    }
}

// CHECK: The loop on line [[@LINE+4]].
// CHECK-NOT: parcc_reads(footprint,
static void chase(int n, int *next, int *later)
{
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < n; i++) // splits
            later[i] = next[next[i]];
        for (int i = 0; i < n; i++)
            next[i] = later[i];
    }
}
// CHECK: _run(void

int main(void)
{
    int n = 500, *start = calloc(n + 1, sizeof *start), *column = calloc(4 * n, sizeof *column);
    double *value = random_doubles(4 * n), *x = random_doubles(n), *y = random_doubles(n);
    for (int i = 0; i < n; i++)
        start[i + 1] = start[i] + rand() % 5;
    for (int k = 0; k < 4 * n; k++)
        column[k] = rand() % n;
    power(n, start, column, value, x, y);
    chase(n, column, start);
    print_hash("x", x, n * sizeof *x);
    print_hash("column", column, n * sizeof *column);
}
