// A remainder that wraps at most once is affine, so a periodic checkerboard's rows are independent,
// but for the first and the last.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double grid[40 * 40];

static void relax(int n, int colour)
{
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < n; i++) // splits
        for (int j = (i + colour) & 1; j < n; j += 2)
            grid[i * n + j] = grid[(i + 1) % n * n + j] - grid[(i + n - 1) % n * n + j] / 3 +
                              grid[i * n + (j + 1) % n] / 2;
}

static void scramble(int n)
{
    // CHECK-NOT: :[[@LINE+1]]:5: remark: split: independent
    for (int i = 0; i < n; i++)
        grid[i] += grid[(3 * i + 1) % n];
}

int main(void)
{
    fill(grid, 40 * 40);
#pragma parcc serial
    for (int k = 0; k < 4; k++)
        relax(40 - k / 2, k % 2);
    scramble(1000);
    show(grid, sizeof grid);
}
