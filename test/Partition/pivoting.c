// LU with partial pivoting is one region, whatever the form of its matrix. The search and the update
// run where the rows are, and rank 0 exchanges two of them.
// RUN: %translate %s > %t.c
// RUN: grep -A1 '^static struct parcc_step' %t.c | FileCheck %s
// RUN: %differential %s %quickly --ranks 4 | FileCheck %s --check-prefix=STATUS
// STATUS: 0 0 0
// STATUS: -1 -2
#include "Inputs/data.h"

#include <math.h>

static int flat(int n, double *a)
{
    for (int k = 0; k < n; k++) {
        int p = k;
        double pivot = 0;
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k; i < n; i++) // splits
            if (fabs(a[i * n + k]) > pivot) {
                pivot = fabs(a[i * n + k]);
                p = i;
            }
        if (pivot == 0)
            return -1;
        for (int j = 0; j < n; j++) {
            double held = a[k * n + j];
            a[k * n + j] = a[p * n + j];
            a[p * n + j] = held;
        }
        // CHECK-NOT: ", [[@LINE-5]],
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++) { // splits
            double factor = a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
    }
    return 0;
}

static int by_index(int n, double a[n][n])
{
    for (int k = 0; k < n; k++) {
        int p = k;
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[p][k]))
                p = i;
        if (a[p][k] == 0)
            return -2;
        for (int j = k; p != k && j < n; j++) {
            double held = a[k][j];
            a[k][j] = a[p][j];
            a[p][j] = held;
        }
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
    return 0;
}

static int by_rows(int n, double **a)
{
    for (int k = 0; k < n; k++) {
        int p = k;
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[p][k]))
                p = i;
        if (a[p][k] == 0)
            return -3;
        for (int j = 0; j < n; j++) {
            double held = a[k][j];
            a[k][j] = a[p][j];
            a[p][j] = held;
        }
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
    }
    return 0;
}

static void by_pointers(int n, double **a)
{
    for (int k = 0; k < n; k++) {
        int p = k;
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[p][k]))
                p = i;
        if (p != k) {
            double *row = a[k];
            a[k] = a[p];
            a[p] = row;
            a[p][0] += 1;
        }
        // CHECK: [[@LINE+1]], PARCC_SLIDING
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
}

// Two subscripts come to name one row.
// CHECK-NOT: PARCC_SLIDING
static void duplicating(int n, double **a)
{
    for (int k = 0; k < n - 1; k++) {
        double *row = a[k];
        a[k] = a[n - 1];
        a[n - 2] = row;
        for (int i = k + 1; i < n; i++)
            for (int j = 0; j < n; j++)
                a[i][j] = a[i][j] / 2 + i;
    }
}

int main(void)
{
    enum { N = 24 };
    double *a = random_doubles(N * N), *rows[N];
    for (int i = 0; i < N; i++)
        rows[i] = a + (i * 7 % N) * N;
    printf("%d", flat(N, a));
    printf(" %d", by_index(N, (void *)a));
    printf(" %d\n", by_rows(N, rows));
    by_pointers(N, rows);
    duplicating(N, rows);
    print_hash("a", a, N * N * sizeof *a);
    for (int i = 0; i < N; i++)
        a[i * N + 5] = 0;
    printf("%d", flat(N, a));
    printf(" %d\n", by_index(N, (void *)a));
    print_hash("a", a, N * N * sizeof *a);
}
