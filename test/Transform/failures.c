// A failing return, and a call to a function that was not foreseen, are treated as error exits.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s --ranks 2
#include "../Inputs/sample.h"

#include <math.h>

static double x[900], y[900];

static double half(double value)
{
    return value / 2;
}

static double noisy(double value)
{
    return value + (getchar() == EOF);
}

static double (*const operations[])(double) = {half, noisy, half};

static int apply(double limit, int stride)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; speculation on error exits
    for (int i = 0; i < 900; i++) { // splits
        if (x[i] > limit)
            return -1;
        y[i] += operations[i % 2 * stride](x[i]);
    }
    return 0;
}

static int find(double limit)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: 'return' can leave the loop early
    for (int i = 0; i < 900; i++) // stays
        if (y[i] > limit)
            return i;
    return -1;
}

int main(void)
{
    fill(x, 900);
    printf("%d\n", apply(INFINITY, 2));
    printf("%d\n", apply(9100, 2));
    printf("%d\n", apply(INFINITY, 1));
    printf("%d\n", find(9000));
    show(y, sizeof y);
}
