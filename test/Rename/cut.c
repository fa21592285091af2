// Index-set splitting cuts a loop where its dependences begin, if a few cuts remove them all.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n, int k)
{
    // CHECK: [[#@LINE+1]]:5: remark: split: {{.*}}index-set splitting
    for (int i = 0; i < n; i++) // splits
        a[i] = a[n - 1 - i] * 0.5 + b[i];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: split: {{.*}}index-set splitting
    for (int i = 0; i < n; i++) // splits
        a[i] = c[i] > 0 ? a[k] + b[i] : b[i];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < n; i++) // stays
        a[i] = a[n - 1 - i] * a[i - 1];
    show();
}

int main(void)
{
    show();
    run(N, 500);
    run(701, 0);
    run(700, 699);
    run(300, 900);
    run(0, 1);
}
