// Reused scalars and scratch arrays do not stop a nest, and keep their last values.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

enum { M = 53, N = 59 };
static double a[M][N], w[N][N], c[N][M], row[N];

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

// The sum and the update go separate ways, with the sums held in between.
static void symmetric(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}register blocking{{.*}}distribution
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int k = 0; k < i; k++) {
                c[k][j] += a[j][i] * w[i][k];
                sum += a[j][k] * w[i][k];
            }
            c[i][j] = sum;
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
    symmetric(M, N);
    substitute(LONG, x, lower);
    show("a", a, sizeof a);
    show("c", c, sizeof c);
    show("x", x, LONG * sizeof *x);
}
