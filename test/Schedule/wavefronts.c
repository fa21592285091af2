// Loops that all carry dependences run as wavefronts of tiles.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

enum { ROWS = 75, COLUMNS = 1100 };
static float u[ROWS][COLUMNS], v[ROWS][COLUMNS];
static int d[ROWS][COLUMNS];

// In place, each row waits for the one before.
static void smooth(int steps, int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; wavefront;
    for (int t = 0; t < steps; t++) { // splits
        for (int i = 1; i < m - 1; i++) {
            for (int j = 2; j < n - 1; j++)
                v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 2] + u[i][j + 1]) / 4;
            for (int j = 2; j < n - 1; j++)
                u[i][j] = v[i][j];
        }
    }
}

static void relax(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; wavefront; tiling; skewing
    for (int i = 1; i < m; i++) // splits
        for (int j = 1; j < n - 1; j++)
            u[i][j] += (u[i - 1][j + 1] - u[i][j - 1]) / 3;
}

// An integer recurrence is quick enough along its rows.
static void paths(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; wavefront; tiling{{$}}
    for (int i = 1; i < m; i++) // splits
        for (int j = 1; j < n; j++)
            d[i][j] += d[i - 1][j] < d[i][j - 1] ? d[i - 1][j] : d[i][j - 1];
}

// Remainders in the bounds must not make the tiles' footprint too hard to find.
static void ragged(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: scheduling; wavefront; tiling
    for (int r = 0; r < m; r++) { // splits
        for (int i = 1 + r % 3; i < n - r % 5; i++)
            u[0][i] = v[1][i] * r - u[0][i - 1] / 2;
        d[0][r] = u[0][n - 2];
    }
}

// Each row starts from the end of the last, so no two points are independent.
static void snake(int m, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential:
    for (int i = 1; i < m; i++) // stays
        for (int j = 1; j < n; j++)
            u[i][j] = u[i][j - 1] / 2 + u[i - 1][n - 1] / 4;
}

int main(void)
{
    FILL(float, u, ROWS *COLUMNS, real());
    FILL(int, d, ROWS *COLUMNS, rand() % 9);
    smooth(3, ROWS, COLUMNS);
    smooth(70, ROWS - 1, COLUMNS - 1);
    smooth(70, 3, 4);
    relax(ROWS, COLUMNS);
    paths(ROWS, COLUMNS);
    ragged(200, COLUMNS);
    show("u", u, sizeof u);
    snake(ROWS, COLUMNS);
    show("u", u, sizeof u);
    show("d", d, sizeof d);
}
