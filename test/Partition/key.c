// A step's footprint names what it depends on: which buffer is read, but not the time.
// RUN: %translate %s | FileCheck %s
// RUN: %differential %s %quickly --ranks 3
#include "Inputs/data.h"

// CHECK-LABEL: _1_footprint(const void
// CHECK-NOT: parcc_depends(footprint, {{(\(long\))?}}t)
// CHECK: parcc_depends(footprint, (long)phase)
// CHECK-NOT: parcc_depends(footprint, {{(\(long\))?}}t)
// CHECK: if (parcc_unchanged(footprint))
// CHECK: _run(void
static void swapped(int n, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) // splits
            v[i] = 0.5 * (u[i - 1] + u[i + 1]);
        printf("%g\n", v[n / 2]);
        double *old = u;
        u = v;
        v = old;
    }
}

// CHECK-LABEL: _1_footprint(const void
// CHECK: parcc_depends(footprint, t)
// CHECK: if (parcc_unchanged(footprint))
static void windowed(int n, int steps, const double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) // splits
            v[i] = v[i] * 0.5 + u[i + t];
        printf("%g\n", v[n / 2]);
    }
}

int main(void)
{
    double *u = random_doubles(1010), *v = random_doubles(1010);
    swapped(1010, 5, u, v);
    windowed(1000, 5, u, v);
    print_hash("v", v, 1010 * sizeof *v);
}
