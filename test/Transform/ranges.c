// The guard measures the range of each iteration, and fails if two overlap.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[4000], b[4000];
static int start[102];

static void scale_rows(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; range test of a
    for (int i = 0; i < 101; i++) // splits
        for (int k = start[i]; k < start[i + 1]; k++)
            a[k] = a[k] * 0.5 + i;
}

static void overlapping_rows(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; range test of b
    for (int i = 0; i < 80; i++) // stays
        for (int j = 0; j <= i + 1; j++)
            b[i * (i + 1) / 2 + j] = b[i * (i + 1) / 2 + j] * 0.5 + i;
}

int main(void)
{
    fill(a, 4000);
    fill(b, 4000);
    for (int i = 0; i < 101; i++)
        start[i + 1] = start[i] + (int)(sample() % 30);
    scale_rows();
    start[60] = 3;
    scale_rows();
    overlapping_rows();
    show(a, sizeof a);
    show(b, sizeof b);
}
