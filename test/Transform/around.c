// A sequential loop stays in the region, around the loops that split.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double u[501], v[501];
static int probe[20];

int main(void)
{
    double seen = 0;
    fill(u, 501);
    for (int t = 0; t < 20; t++)
        probe[t] = (int)(sample() % 501);
    // CHECK: :[[@LINE+1]]:5: remark: in order:
    for (int t = 0; t < 20; t++) {
        // CHECK: :[[@LINE+1]]:9: remark: split:
        for (int i = 1; i < 500; i++) // splits
            v[i] = (u[i - 1] + u[i + 1]) / 2;
        seen = seen * 0.5 + v[probe[t]];
        v[probe[t]] = seen;
        // CHECK: :[[@LINE+1]]:9: remark: split:
        for (int i = 1; i < 500; i++) // splits
            u[i] = v[i] + seen;
    }
    printf("%a\n", seen);
    show(u, sizeof u);
}
