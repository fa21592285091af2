// An array is private if a rehearsal of one iteration finds no element read before it is written.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

enum { SYSTEMS = 101, N = 40, ENTRIES = 3 * N };
static double rhs[SYSTEMS * N], out[SYSTEMS], x[N + 1], value[ENTRIES], levels[8 * N];
static int start[N + 1], column[ENTRIES];

// x[N] is read but never written.
static void make_triangle(void)
{
    for (int i = 0; i <= N; i++)
        start[i] = 3 * i;
    for (int k = 0; k < ENTRIES; k++)
        column[k] = k < 3 ? N : k * 7 % (k / 3);
}

#define SUBSTITUTE(s)                                                                              \
    for (int i = 0; i < N; i++) {                                                                  \
        double sum = rhs[s * N + i];                                                               \
        for (int k = start[i]; k < start[i + 1]; k++)                                              \
            sum -= 1e-5 * value[k] * x[column[k]];                                                 \
        x[i] = sum;                                                                                \
    }

static void solves(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}privatization of x; rehearsal
    for (int s = 0; s < SYSTEMS; s++) { // splits
        SUBSTITUTE(s)
        out[s] = x[N - 1];
    }
}

static void reads_ahead(void)
{
    column[50] = 30;
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}privatization of x; rehearsal
    for (int s = 0; s < SYSTEMS; s++) { // stays
        SUBSTITUTE(s)
        out[s] += x[N - 1];
    }
}

static void addresses_move(void)
{
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: rehearsal of
    for (int s = 0; s < SYSTEMS; s++)
        for (int i = 0; i < N; i++)
            x[i] = rhs[s + i] - 0.5 * x[column[i + s % 50]];
}

// Both arrays are in one object.
static void pyramid(double *tree, const double *weights, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}privatization of tree; rehearsal
    for (int s = 0; s < SYSTEMS; s++) { // splits
        int from = 0, to = n;
        for (int width = n; width > 1; width /= 2)
            for (int k = 0; k < width / 2; k++, from += 2)
                tree[to++] = tree[from] * 1e-4 * weights[from] + tree[from + 1] + rhs[s];
        out[s] += tree[to - 1];
    }
}

int main(void)
{
    fill(rhs, SYSTEMS * N);
    fill(x, N + 1);
    fill(value, ENTRIES);
    fill(levels, 8 * N);
    make_triangle();
    solves();
    show(x, sizeof x);
    reads_ahead();
    addresses_move();
    pyramid(levels, levels + 4 * N, 32);
    show(x, sizeof x);
    show(out, sizeof out);
    show(levels, sizeof levels);
}
