// A factorization is right-looking whatever the order of its loops, so that a grid of nodes can
// keep the rest of the matrix in place.
// RUN: %translate %s | grep -A2 '^static struct parcc_step' | FileCheck %s
// RUN: %differential %s --ranks 4 %in_columns
#include "Inputs/data.h"

// CHECK: PARCC_SLIDING
// CHECK: _4_footprint, 0, 0, 0, 0, 0, {{[1-9]}}
static void by_rows(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) { // splits
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[k][j];
            a[i][j] /= a[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i][j] -= a[i][k] * a[k][j];
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 301;
    double *a = random_doubles(n * n);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    by_rows(n, (void *)a);
    print_hash("a", a, n * n * sizeof *a);
}
