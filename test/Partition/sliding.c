// A step slides if its bounds move, but no row changes hands.
// RUN: %translate %s | grep -A1 '^static struct parcc_step' | FileCheck %s
// RUN: %differential %s %quickly --ranks 4
#include "Inputs/data.h"

static void eliminate(int n, double a[n][n])
{
    for (int k = 0; k < n; k++) {
        // CHECK: [[@LINE+1]], {{.*}}PARCC_SLIDING
        for (int i = k + 1; i < n; i++) // splits
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j] / n;
        printf("%a\n", a[k][k]);
    }
}

static void shift(int n, double a[n][n])
{
    for (int k = 0; k < n; k++) {
        // CHECK-NOT: PARCC_SLIDING
        for (int i = 0; i < n - k; i++) // splits
            for (int j = 0; j < n; j++)
                a[i + k][j] /= 2;
        printf("%a\n", a[k][k]);
    }
}

int main(void)
{
    int n = 40;
    double *a = random_doubles(n * n);
    eliminate(n, (void *)a);
    shift(n, (void *)a);
}
