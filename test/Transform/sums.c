// A floating sum is added up in vectors, and still rounds as the loop would.
// RUN: %parcc %s -o %t.c && FileCheck %s < %t.c
// RUN: %differential %s --ranks 2
#include "../Inputs/sample.h"

#include <math.h>

enum { COUNT = 100003 };

static double x[COUNT];

// CHECK: sum = {{parcc}}_sum(sum,
static void add(double sum)
{
    for (int i = 0; i < COUNT; i++) // splits
        if (i % 7)
            sum += x[i];
        else
            sum -= x[i] * 0.25;
    printf("%a\n", sum);
}

static void add_floats(float sum)
{
    for (int i = 0; i < COUNT; i++) // splits
        sum += (float)x[i];
    printf("%a\n", sum);
}

// CHECK-NOT: damped = {{parcc}}_sum(
static void damp(double damped)
{
    for (int i = 0; i < COUNT; i++) // stays
        damped = damped * 0.5 + x[i];
    printf("%a\n", damped);
}

/* Small integers make ties; the starts put the sum next to a change of exponent or of sign. */
int main(void)
{
    static const double starts[] = {0, 1e-310, 1e-32, 0x1p53 - 9999, 0x1p53 + 9998, -0x1p54, 1e9, -1e7};
    for (int kind = 0; kind < 6; kind++) {
        fill(x, COUNT);
        for (int i = 0; i < COUNT; i++)
            x[i] = kind == 0   ? x[i]
                   : kind == 1 ? x[i] * x[i]
                   : kind == 2 ? floor(x[i] / 2000)
                   : kind == 3 ? (sample() % 999 ? 2 * floor(x[i] / 1000) : 1)
                   : kind == 4 ? x[i] * 1e-315
                               : (i == 20000 ? INFINITY : ldexp(x[i], (int)(sample() % 60)));
#pragma parcc serial
        for (size_t s = 0; s < sizeof starts / sizeof *starts; s++) {
            add(starts[s]);
            add_floats((float)(starts[s] / 0x1p29));
        }
        damp(1);
    }
}
