// Scalars that each iteration sets first are private, and keep their last values.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[301], b[301];

int main(void)
{
    double t = -1, kept = -2, previous = 0;
    int i, never = -3;
    fill(a, 301);
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (i = 0; i < 301; i++) { // splits
        t = a[i] * a[i];
        b[i] = t + 1;
        if (a[i] > 7000 && i < 100)
            kept = t;
        if (a[i] > 1e9)
            never = i;
    }
    printf("%d %a %a %d\n", i, t, kept, never);
    // CHECK: :[[@LINE+1]]:5: remark: sequential: 'previous' carries a value {{.*}} [scalar]
    for (i = 0; i < 301; i++) { // stays
        previous = previous * previous * 1e-9 + a[i];
        b[i] = previous;
    }
    show(b, sizeof b);
}
