// A private array may have elements that are read but that no iteration writes.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

enum { SYSTEMS = 101, N = 40 };
static double rhs[SYSTEMS * N], out[SYSTEMS], x[N + 2], sheets[2][N + 2][4];

static void sweeps(double *u, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of u
    for (int s = 0; s < SYSTEMS; s++) { // splits
        for (int i = 1; i <= n; i++)
            u[i] = rhs[s * n + i - 1] - 0.25 * u[i - 1];
        for (int i = n; i >= 1; i--)
            u[i] -= 0.5 * u[i + 1];
        out[s] = u[1];
    }
}

static void boundary_is_rewritten(double *u, int n)
{
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: privatization of u
    for (int s = 0; s < SYSTEMS; s++) {
        for (int i = 1; i <= n; i++)
            u[i] = rhs[s * n + i - 1] - 0.25 * u[i - 1];
        u[0] = u[n];
        out[s] += u[1];
    }
}

static void one_sheet_from_another(int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of sheets
    for (int s = 0; s < SYSTEMS; s++) { // splits
        for (int i = 1; i <= n; i++)
            for (int k = 1; k < 3; k++)
                sheets[1][i][k] = sheets[0][i + 1][k - 1] * rhs[s] + 0.5 * sheets[1][i - 1][k];
        out[s] += sheets[1][n][2];
    }
}

static void rows_of_any_length(void)
{
    double row[N + 1];
    row[0] = out[3];
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of row
    for (int s = 0; s < SYSTEMS; s++) { // splits
        int length = rhs[s] > 0 ? N : s % N;
        for (int j = 1; j <= length; j++)
            row[j] = row[j - 1] * 0.5 + rhs[s + j];
        out[s] += row[length];
    }
}

// Only this loop reads `kept`, but one call's boundary is what another call wrote.
static double kept[N + 1];

static void resumes(int from, int to)
{
    for (int s = 0; s < SYSTEMS; s++) // splits
        for (int j = from + 1; j <= to; j++) {
            kept[j] = kept[j - 1] * 0.5 + rhs[s + j];
            out[s] += kept[j];
        }
}

// Likewise, a call that fails the guard reads what the one before left.
static double left[N];

static void picks(int n, int k)
{
    for (int s = 0; s < SYSTEMS; s++) { // splits
        for (int j = 0; j < n; j++)
            left[j] = rhs[s + j];
        out[s] += left[k];
    }
}

int main(void)
{
    fill(rhs, SYSTEMS * N);
    fill(x, N + 2);
    fill((double *)sheets, sizeof sheets / sizeof(double));
    sweeps(x, N);
    show(x, sizeof x);
    boundary_is_rewritten(x, N);
    one_sheet_from_another(N);
    rows_of_any_length();
    resumes(0, 20);
    resumes(20, N);
    picks(N, 3);
    picks(20, 30);
    show(out, sizeof out);
    show(sheets, sizeof sheets);
}
