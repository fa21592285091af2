// A time loop is one region around an inspected loop, and around a licensed sum.
// RUN: %parcc --report %s -o %t.c --link-runtime 2>&1 | FileCheck %s
// RUN: %differential %s %quickly --ranks 3
#include "Inputs/data.h"

static void scatter(int n, const int *to, double *x, double *y)
{
    // CHECK: :[[@LINE+1]]:5: remark: in order
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < n; i++) // splits
            y[to[i]] = y[to[i]] / 2 + x[i];
        for (int i = 0; i < n; i++)
            x[i] = y[i] + t;
    }
}

// Whole numbers add up exactly in any order.
static double count(int n, double *x)
{
    double total = 0;
    // CHECK: :[[@LINE+1]]:5: remark: in order
    for (int t = 0; t < 4; t++) {
#pragma omp parallel for reduction(+ : total)
        for (int i = 0; i < n; i++) // splits
            total += x[i] > 2;
        for (int i = 0; i < n; i++)
            x[i] += total > 0 ? -0.5 : 1;
    }
    return total;
}

int main(void)
{
    int n = 20000, *to = malloc(n * sizeof *to);
    double *x = random_doubles(n), *y = random_doubles(n);
    for (int i = 0; i < n; i++)
        to[i] = rand() % n;
    scatter(n, to, x, y);
    printf("%g %g\n", count(n, x), count(10, x));
    print_hash("x", x, n * sizeof *x);
}
