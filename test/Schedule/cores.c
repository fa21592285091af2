// Where a contraction feeds on its own results, each tile's core is blocked and the rest is not.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

enum { N = 211 };
static double a[N][N], x[N][N];
static int cost[N][N], side[N + 1];

static void eliminate(int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; tiling; register blocking
    for (int k = 0; k < n; k++) // splits
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

static void solve(int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; tiling; register blocking
    for (int j = 0; j < n; j++) // splits
        for (int i = n - 1; i >= 0; i--) {
            double rest = x[i][j];
            for (int k = n - 1; k > i; k--)
                rest -= a[i][k] * x[k][j];
            x[i][j] = rest / a[i][i];
        }
}

// An integer minimum may take its terms in any order.
static void chain(int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}wavefront; tiling; register blocking
    for (int i = n - 2; i >= 0; i--) // splits
        for (int j = i + 1; j < n; j++) {
            cost[i][j] = 1 << 30;
            for (int k = i; k < j; k++) {
                int q = cost[i][k] + cost[k + 1][j] + side[i] * side[k + 1] * side[j + 1];
                if (q < cost[i][j])
                    cost[i][j] = q;
            }
        }
}

// A floating sum may not.
static void inside(int n)
{
    // CHECK: :[[@LINE+2]]:5: remark: split: {{.*}}wavefront
    // CHECK-NOT: register blocking
    for (int i = n - 2; i >= 0; i--) // splits
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j; k++)
                x[i][j] += x[i][k] * x[k + 1][j];
}

int main(void)
{
    FILL(double, a, N *N, real() + (at % (N + 1) == 0) * N);
    FILL(double, x, N *N, real());
    FILL(int, side, N + 1, 1 + rand() % 50);
    eliminate(N);
    solve(N - 7);
    chain(N);
    inside(N - 1);
    show("a", a, sizeof a);
    show("x", x, sizeof x);
    show("cost", cost, sizeof cost);
}
