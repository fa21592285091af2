// Reused scalars and scratch arrays do not stop a nest, and keep their last values.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs'
#include "data.h"

enum { M = 53, N = 37 };
static double a[M][N], w[N][N], row[N];

static void transform(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}register blocking
    for (int i = 0; i < m; i++) { // splits
        for (int j = 0; j < n; j++) {
            row[j] = 0;
            for (int k = 0; k < n; k++)
                row[j] += a[i][k] * w[k][j];
        }
        for (int j = 0; j < n; j++)
            a[i][j] = row[j];
    }
}

// Here each row adds to what the last one left.
static void accumulate(int m, int n)
{
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: register blocking
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                row[j] += a[i][k] * w[k][j];
        for (int j = 0; j < n; j++)
            a[i][j] = row[j];
    }
}

static void filter(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}outer-loop vectorization
    for (int j = 0; j < n; j++) { // splits
        double last = 0, before = 0;
        for (int i = m - 1; i >= 0; i--) {
            a[i][j] += last / 2 - before / 4;
            before = last;
            last = a[i][j];
        }
    }
}

// The sums outlive a tile, so they need memory that all ranks reach.
static void substitute(int n, double *x, const double *lower)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}wavefront
    for (int i = 0; i < n; i++) { // splits
        double rest = x[i];
        for (int j = 0; j < i; j++)
            rest -= lower[i * n + j] * x[j];
        x[i] = rest / 50;
    }
}

int main(void)
{
    enum { LONG = 1100 };
    double *x = malloc(LONG * sizeof *x), *lower = malloc(LONG * LONG * sizeof *lower);
    FILL(double, a, M *N, real());
    FILL(double, w, N *N, real());
    FILL(double, x, LONG, real());
    FILL(double, lower, LONG *LONG, real());
    transform(M, N);
    show("row", row, sizeof row);
    accumulate(M, N);
    filter(M, N);
    substitute(LONG, x, lower);
    show("a", a, sizeof a);
    show("x", x, LONG * sizeof *x);
}
