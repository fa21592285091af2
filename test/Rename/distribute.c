// Statements on no common cycle of dependences get loops of their own.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n)
{
    // CHECK: [[#@LINE+1]]:5: remark: split: distribution; scalar expansion
    for (int i = 1; i < n; i++) { // splits
        double t = c[i] * b[i];
        a[i] = t + c[i - 1];
        t = t * t;
        c[i] = t;
    }
    show();
    // CHECK: [[#@LINE+1]]:5: remark: split: {{.*}}node splitting
    for (int i = 1; i < n - 1; i++) { // splits
        if (c[i] > 0)
            a[i] = c[i] * 3;
        b[i] = a[i - 1] + a[i + 1];
    }
    show();
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < n; i++) { // stays
        a[i] = c[i - 1] * c[i - 1];
        c[i] = a[i] * 0.5;
    }
    show();
}

int main(void)
{
    show();
    run(N);
    run(1);
}
