// Pointers that an inner loop swaps are traced to both of their arrays.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double x[61 * 20], out[61];

int main(int argc, char **argv)
{
    double one[21], other[21];
    int rounds = 4 + argc;
    (void)argv;
    fill(x, 61 * 20);
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}privatization of one, other
    for (int q = 0; q < 61; q++) { // splits
        double *old = one, *now = other;
        for (int j = 0; j <= 20; j++)
            old[j] = j;
        for (int i = 0; i < rounds; i++) {
            now[0] = i;
            for (int j = 1; j <= 20; j++)
                now[j] = old[j - 1] + now[j - 1] * 0.5 + x[q * 20 + j - 1];
            double *swapped = old;
            old = now;
            now = swapped;
        }
        out[q] = old[20];
    }
    show(out, sizeof out);
}
