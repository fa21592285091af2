// A pragma vouches for what cannot be proved, but not for what can be disproved.
// RUN: %parcc %s -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[500], b[500];
static int order[500];

int main(void)
{
    fill(a, 500);
    for (int i = 0; i < 500; i++)
        order[i] = i * 7 % 500;
#pragma parcc parallel
    // CHECK-DAG: :[[@LINE+1]]:5: remark: split: iterations independent by assertion
    for (int i = 0; i < 500; i++) // splits
        b[order[i]] += a[i];
#pragma parcc parallel
    // CHECK-DAG: :[[@LINE+1]]:5: warning: the pragma is false
    for (int i = 1; i < 500; i++) // stays
        b[i] = b[i - 1] * 0.5 + a[i];
#pragma parcc serial
    // CHECK-DAG: :[[@LINE+1]]:5: remark: sequential: {{.*}} [pragma]
    for (int i = 0; i < 500; i++) // stays
        a[i] = b[i];
    show(a, sizeof a);
}
