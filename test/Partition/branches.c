// A write is sure if every branch makes it.
// RUN: %translate %s | FileCheck %s
// RUN: %differential %s %quickly --ranks 3
#include "Inputs/data.h"

enum { N = 300, Q = 3 };
static char solid[N];
static double f[N][Q], g[N][Q];

// CHECK-LABEL: _1_footprint(const void
// CHECK: parcc_piece(footprint, (char *)g)
// CHECK-NOT: parcc_box
// CHECK: parcc_box(footprint, PARCC_WRITE | PARCC_FULL,
static void both(void)
{
    for (int i = 0; i < N; i++) { // splits
        if (solid[i]) {
            for (int q = 0; q < Q; q++)
                g[i][q] = f[i][Q - 1 - q];
            continue;
        }
        for (int q = 0; q < Q; q++)
            g[i][q] = f[i][q] / 2;
    }
}

// CHECK-LABEL: _1_footprint(const void
// CHECK-NOT: PARCC_FULL
// CHECK: _run(void
static void unrelated(void)
{
    for (int i = 0; i < N; i++) { // splits
        if (solid[i])
            f[i][0] = 1;
        if (g[i][1] > 0.25)
            f[i][0] = 2;
    }
}

// CHECK-LABEL: _1_footprint(const void
// CHECK-NOT: PARCC_FULL
// CHECK: _run(void
static void per_element(void)
{
    for (int i = 0; i < N; i++) // splits
        for (int q = 0; q < Q; q++)
            if (g[i][q] > 0.25)
                f[i][q] = 3;
            else
                f[i][Q - 1 - q] = 4;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        solid[i] = (char)(rand() % 2);
    memcpy(f, random_doubles(N * Q), sizeof f);
    both();
    unrelated();
    per_element();
    print_hash("f", f, sizeof f);
}
