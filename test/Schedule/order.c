// Loops are interchanged, cut at a pivot or run side by side, and left alone if that gains nothing.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

enum { N = 77 };
static double a[N][N], b[N][N], x[N], y[N], z[N];
static int d[N][N];

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : N;
    FILL(double, b, N *N, real());
    FILL(double, x, N, real());
    FILL(int, d, N *N, rand() % 99 - (at == 40 * (N + 1)) * 99);

    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < n; j++)
            a[i][j] = 2 * b[i][j];

    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; interchange
    for (int j = 0; j < n; j++) // splits
        for (int i = 0; i < n; i++)
            a[i][j] += b[i][j] * x[i];

    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; tiling
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < n; j++)
            b[i][j] -= a[j][i];

    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; {{.*}}vectorization; distribution
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < n; j++) {
            y[i] += b[i][j] * x[j];
            z[j] += b[i][j] * x[i];
        }

    // Row k changes in sweep k = 40, whose diagonal element is negative.
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; index-set splitting
    for (int k = 0; k < 42 && k < n; k++) // splits
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (d[i][k] + d[k][j] < d[i][j])
                    d[i][j] = d[i][k] + d[k][j];

    show("b", b, sizeof b);
    show("y", y, sizeof y);
    show("z", z, sizeof z);
    show("d", d, sizeof d);
}
