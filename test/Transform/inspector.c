// Indirect writes are grouped at run time, again whenever the indices change.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[400], x[900];
static int where[900];

static void scatter(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: groups found at run time; inspection of a
    for (int i = 0; i < 900; i++) // splits
        a[where[i]] = a[where[i]] * 0.5 + x[i];
}

static void indices_written_too(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: iterations depend on each other
    for (int i = 0; i < 900; i++) // stays
        where[where[i]] = where[i];
}

int main(void)
{
    fill(x, 900);
    for (int i = 0; i < 900; i++)
        where[i] = (int)(sample() % 400);
    scatter();
    scatter();
    indices_written_too();
    scatter();
    show(a, sizeof a);
}
