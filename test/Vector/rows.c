// Each lane works along a row of its own: recurrences, distances, and subscripts that may wrap.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
#include "check.h"

#include <stdlib.h>

enum { M = 45, N = 37 };
double a[M * N], b[M * N], x[M * N], nearest[M];

static void tridiagonal(int m, int n)
{
    // CHECK-DAG: line [[@LINE+1]], 8 lanes
    for (int s = 0; s < m; s++) {
        double c[n];
        double *d = malloc(n * sizeof *d);
        c[0] = -1 / b[s * n];
        d[0] = a[s * n] / b[s * n];
        for (int i = 1; i < n; i++) {
            double pivot = b[s * n + i] + c[i - 1];
            c[i] = -1 / pivot;
            d[i] = (a[s * n + i] + d[i - 1]) / pivot;
        }
        x[s * n + n - 1] = d[n - 1];
        for (int i = n - 2; i >= 0; i--)
            x[s * n + i] = d[i] - c[i] * x[s * n + i + 1];
        free(d);
    }
    SHOW(x);
}

static void shared_scratch(int m, int n, double *scratch)
{
    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int s = 0; s < m; s++) {
        double carry = b[s];
        for (int i = 2; i < n; i++)
            scratch[i] = carry = 1 / (carry + i);
        for (int i = n - 1; i >= 2; i--)
            carry = scratch[i] / (2 - carry);
        nearest[s] = carry;
    }
    SHOW(nearest);
    show("scratch", scratch, n * sizeof *scratch);
}

static void distances(int m, int n)
{
    // CHECK-DAG: /* {{packing}} */
    for (int p = 0; p < m; p++) {
        double best = 1e300;
        for (int q = 0; q < m; q++) {
            double sum = 0;
            for (int d = 1; d < n; d++)
                sum += (a[p * n + d] - x[q * n + d]) * (a[p * n + d] - x[q * n + d]);
            if (sum < best)
                best = sum;
        }
        nearest[p] = best;
    }
    SHOW(nearest);
}

static void unsigned_subscripts(unsigned m, unsigned n)
{
    for (unsigned i = 0; i < m; i++)
        // CHECK-DAG: line [[@LINE+1]], 8 lanes
        for (unsigned j = 0; j < n; j++)
            if (i + j > 0 && b[i * n + j] > 5)
                x[i * n + j] = a[i * n + j - 1] / b[i * n + j];
    SHOW(x);
}

int main(int argc, char **argv)
{
    (void)argv;
    FILL(a, next() % 100 / 7.0);
    FILL(b, 4.0 + next() % 7);
    tridiagonal(M + 1 - argc, N + 1 - argc);
    shared_scratch(M + 1 - argc, N + 1 - argc, calloc(N, sizeof(double)));
    distances(M + 1 - argc, N + 1 - argc);
    unsigned_subscripts(M + 1 - argc, N + 1 - argc);
    return 0;
}
