// Floating sums keep their order: rank 0 adds up terms that all ranks computed.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <math.h>

static double x[701], y[701], scale[701], cells[13];

static int grid[2][200];

static void sweeps(int n, int steps)
{
    // CHECK: :[[@LINE+1]]:5: remark: in order:
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++) // splits
            grid[1 - t % 2][i] = grid[t % 2][(i * 7 / n + i + 1) % n] + grid[t % 2][(i * 5 % n + 3) % n] % 9 + i;
}

static void project(int n, int views)
{
    // CHECK-NOT: :[[@LINE+1]]:5: remark: {{.*}}ordered replay
    for (int view = 0; view < views; view++)
        for (int i = 0; i < n; i++)
            if (x[i] > view)
                y[i] += sin(x[i] * view) * exp(x[(int)x[i] % 700] / 1000);
}

int main(void)
{
    double sum = 0.1;
    fill(x, 701);
    // CHECK: :[[@LINE+2]]:5: remark: split: terms in parallel; ordered replay of sum, cells
    // CHECK: -fassociative-math would make it faster
    for (int i = 0; i < 701; i++) { // splits
        y[i] = sin(x[i]) * exp(x[i] / 1000) + cos(x[i]) * atan(x[i]);
        if (i % 3)
            sum += y[i];
        else
            sum -= y[i] * y[i];
        cells[(int)fabs(x[i]) % 13] += y[i];
    }
    // CHECK: :[[@LINE+1]]:5: remark: split: terms in parallel; ordered replay of cells
    for (int i = 0; i < 690; i++) { // splits
        int first =
            (int)fabs(9 * sin(x[i]) * cos(y[i]) * atan(x[i]) * tanh(x[i]) * exp(-1.0 / (i + 1))) %
            9;
        for (int d = i % 2; d < 4; d++)
            cells[first + d] += x[i + d];
    }
    for (int i = 0; i < 701; i++)
        scale[i] = 1 + x[i] / 1e6;
    // CHECK: :[[@LINE+1]]:5: remark: sequential: all the work is in updating 'sum'{{.*}} [ordered]
    for (int i = 0; i < 701; i++) // stays
        sum *= scale[i];
    // CHECK: :[[@LINE+1]]:5: remark: sequential: 'sum' carries
    for (int i = 0; i < 701; i++) // stays
        sum = sin(sum) + x[i];
    for (int i = 0; i < 701; i++) { // splits
        double shade = 0;
        for (int k = 0; k < 40; k++)
            shade += sin(x[i] * k);
        putchar(" .:-=+*#"[(int)fabs(shade) & 7]);
    }
    // The terms are the kernel's work, though they stand in the replayed statement.
    for (int i = 0; i < 701; i++) // splits
        sum = sum * 0.5 + sin(x[i]) * exp(x[i] / 1000);
    printf("%a\n", sum);
    sweeps(200, 5);
    project(701, 30);
    show(y, sizeof y);
    show(grid, sizeof grid);
    show(cells, sizeof cells);
}
