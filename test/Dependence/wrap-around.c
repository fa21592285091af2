// Narrow and unsigned subscripts are affine only while the guard finds that they do not wrap.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[256], b[256];

static void fits(unsigned char first, int count)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < count; i++) // splits
        a[(unsigned char)(first + i)] += i;
}

static void wraps(unsigned char first, int count)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < count; i++) // stays
        b[(unsigned char)(first + i)] = b[(unsigned char)(first + i)] * 0.5 + i;
}

int main(void)
{
    fill(a, 256);
    fits(6, 250);
    wraps(6, 700);
    show(a, sizeof a);
    show(b, sizeof b);
}
