// Reductions that are exact in any order are split, ties and NaNs included.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <math.h>

static double x[503];
static long bins[17];

static void integers(void)
{
    int sum = 5;
    unsigned product = 3, bits = 0;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; reduction of sum, product, bits, bins
    for (int i = 0; i < 503; i++) { // splits
        int v = (int)fabs(x[i]);
        sum -= v;
        product *= v | 1;
        bits ^= v;
        bins[v % 17] += i;
    }
    printf("%d %u %u\n", sum, product, bits);
    // CHECK: :[[@LINE+1]]:5: remark: sequential: 'bits' carries
    for (int i = 0; i < 503; i++) { // stays
        bits += i;
        bits ^= i;
    }
    printf("%u\n", bits);
}

static void extrema(void)
{
    double first = -1e9, last = -1e9, macro = -1e9, library = 1e9;
    int first_at = -1, last_at = -1;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; reduction of first, last, macro, library
    for (int i = 0; i < 503; i++) { // splits
        if (x[i] > first) {
            first = x[i];
            first_at = i;
        }
        if (last <= x[i]) {
            last_at = i;
            last = x[i];
        }
        macro = macro > x[i] ? macro : x[i];
        library = fmin(library, x[i]);
    }
    printf("%a %d %a %d %a %a\n", first, first_at, last, last_at, macro, library);
}

static void counts_records(void)
{
    double best = -1e9;
    int records = 0;
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: reduction of {{.*}}best
    for (int i = 0; i < 503; i++)
        if (x[i] > best) {
            best = x[i];
            records++;
        }
    printf("%d\n", records);
}

int main(void)
{
    fill(x, 503);
    integers();
    x[7] = x[260] = x[499] = 1e6;
    extrema();
    counts_records();
    x[500] = x[30] = NAN;
    extrema();
    show(bins, sizeof bins);
}
