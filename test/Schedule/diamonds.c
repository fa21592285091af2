// Stencils whose rows can all start at once run as diamonds of time steps.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

enum { ROWS = 75, COLUMNS = 1100 };
static float u[ROWS][COLUMNS], v[ROWS][COLUMNS];
static int d[ROWS][COLUMNS];

static void smooth(int steps, int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; diamond tiling{{$}}
    for (int t = 0; t < steps; t++) { // splits
        for (int i = 1; i < m - 1; i++)
            for (int j = 2; j < n - 1; j++)
                v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 2] + u[i][j + 1]) / 4;
        for (int i = 1; i < m - 1; i++)
            for (int j = 2; j < n - 1; j++)
                u[i][j] = v[i][j];
    }
}

// The pointers keep their last values.
static float *alternate(int steps, int n, float *from, float *to)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; diamond tiling{{$}}
    for (int t = 0; t < steps; t++) { // splits
        for (int j = 1; j < n - 1; j++)
            to[j] = (from[j - 1] + from[j + 1]) / 2;
        float *swapped = from;
        from = to;
        to = swapped;
    }
    return from;
}

// It reaches further on one side, has a boundary row, and writes under a condition.
static void advect(int start, int stop, int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; diamond tiling{{$}}
    for (int t = start; t < stop; t++) { // splits
        for (int j = 0; j < n; j++)
            v[1][j] = u[2][j] + t;
        for (int i = m - 1; i >= 2; i--)
            for (int j = 0; j < n; j++)
                v[i][j] = (u[i - 2][j] + u[i][j + 1]) / 2;
        for (int i = 1; i < m; i++)
            for (int j = 0; j < n; j++)
                if (v[i][j] > u[i][j])
                    u[i][j] = v[i][j] - 0.25f;
    }
}

// Its ends are copied from their neighbours, so isl's scheduler finds no band.
static void insulate(int steps, int n, float *a, float *b)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; diamond tiling{{$}}
    for (int t = 0; t < steps; t++) { // splits
        for (int j = 1; j < n - 1; j++)
            b[j] = (a[j - 1] + a[j + 1]) / 2;
        b[0] = b[1];
        b[n - 1] = b[n - 2];
        for (int j = 0; j < n; j++)
            a[j] = b[j];
    }
}

// Each time step has a row of its own.
static void descend(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; diamond tiling{{$}}
    for (int i = 1; i < m; i++) // splits
        for (int j = 1; j < n - 1; j++)
            d[i][j] += d[i - 1][j - 1] < d[i - 1][j + 1] ? d[i - 1][j - 1] : d[i - 1][j + 1];
}

// The steps differ in length, so ranks would get unequal diamonds.
static void narrow(int m)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; wavefront; tiling{{$}}
    for (int i = 1; i < m; i++)
        for (int j = 1; j < m - i; j++)
            d[i][j] += d[i - 1][j - 1] ^ d[i - 1][j + 1];
}

int main(void)
{
    FILL(float, u, ROWS *COLUMNS, real());
    FILL(int, d, ROWS *COLUMNS, rand() % 9);
    smooth(3, ROWS, COLUMNS);
    smooth(70, ROWS - 1, COLUMNS - 1);
    smooth(70, 3, 4);
    for (int m = 13; m < 40; m++)
        smooth(rand() % 11 + 4, m, 9);
    show("u", u, sizeof u);
    show("row", alternate(131, COLUMNS, u[0], v[0]), sizeof *u);
    insulate(90, COLUMNS, u[1], v[1]);
    advect(-5, 18, ROWS, 50);
    show("u", u, sizeof u);
    descend(ROWS, COLUMNS);
    narrow(ROWS);
    show("d", d, sizeof d);
}
