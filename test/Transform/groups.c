// Iterations a fixed distance apart form groups.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <math.h>

static double a[900];

static void shifted(int k)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: groups of iterations
    for (int i = 100; i < 800; i++) // splits
        a[i + k] = fabs(a[i] - i);
}

int main(void)
{
    fill(a, 900);
    // CHECK: :[[@LINE+1]]:5: remark: split: groups of iterations 4 apart
    for (int i = 12; i < 900; i++) // splits
        a[i] = a[i - 8] * 0.5 + a[i - 12];
    // CHECK: :[[@LINE+1]]:5: remark: sequential: {{.*}}flow dependence from 'a[i]' to 'a[i - 4]' at distance 4
    for (int i = 9; i < 900; i++) // stays
        a[i] = a[i - 4] * 0.5 + a[i - 9];
    shifted(5);
    shifted(-7);
    shifted(0);
    shifted(1);
    show(a, sizeof a);
}
