// Old values that a later iteration overwrites are saved first. New values cannot be.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n)
{
    // CHECK: [[#@LINE+1]]:5: remark: split: copy-in of old values at block ends
    for (int i = 0; i < n - 5; i++) // splits
        a[i] = a[i + 1] * 0.25 + a[i + 5];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: split: copy-in of old values at block ends
    for (int i = n - 1; i > 0; i--) // splits
        if (b[i] > 0)
            a[i] = a[i - 1] + b[i];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: split: copy-in of old values;
    for (int i = 0; i < n / 2; i++) // splits
        a[i] = a[i + 1] - a[2 * i];
    show();
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < n - 5; i++) // stays
        a[i] = a[i - 1] * a[i + 5];
    show();
}

int main(void)
{
    show();
    run(N);
    run(517);
    run(0);
}
