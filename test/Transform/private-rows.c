// A scratch matrix may be a table of row pointers.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

enum { PAIRS = 101, N = 12 };
static double series[PAIRS + 2 * N], out[PAIRS];

static void warp(double **cost, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of cost_rows
    for (int p = 0; p < PAIRS; p++) { // splits
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++)
                cost[i][j] = series[p + i + j] + 0.25 * (cost[i - 1][j] + cost[i][j - 1]);
        out[p] += cost[n][n];
    }
}

static void keeps_a_corner(double **cost, int n)
{
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: privatization
    for (int p = 0; p < PAIRS; p++) {
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++)
                cost[i][j] = series[p + i + j] + 0.25 * cost[i - 1][j - 1];
        cost[0][0] = cost[n][n];
    }
}

int main(void)
{
    double **cost = malloc((N + 1) * sizeof *cost);
    fill(series, PAIRS + 2 * N);
    for (int i = 0; i <= N; i++)
        fill(cost[i] = malloc((N + 1) * sizeof **cost), N + 1);
    warp(cost, N);
    keeps_a_corner(cost, N);
    cost[3] = cost[5]; // so that the guard fails
    warp(cost, N);
    for (int i = 0; i <= N; i++)
        show(cost[i], (N + 1) * sizeof **cost);
    show(out, sizeof out);
}
