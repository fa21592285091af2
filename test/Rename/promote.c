// An element that every iteration updates becomes a scalar, unless it has another name too.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n)
{
    // CHECK: [[#@LINE+1]]:5: remark: split: scalar replacement of a; {{.*}}ordered replay
    for (int k = 0; k < n; k++) // splits
        a[n] -= b[k] * a[n - 1 - k];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int k = 0; k < n; k++) // stays
        a[n] *= a[n - k % 2];
    show();
}

int main(void)
{
    show();
    run(N - 1);
    run(0);
}
