// A scratch row that is too long for each lane to have a copy is still worked on in vectors.
// RUN: %differential --ranks 2 --transports auto %s --keep %t && FileCheck %s < %t/out.c
#include <stdio.h>
#include <stdlib.h>

// CHECK-LABEL: _kernel_avx2(
// CHECK: if ({{.*}}_bytes <=
// CHECK: /* line [[#@LINE+5]], {{[0-9]+}} lanes */
// CHECK: } else {
// CHECK: /* line [[#@LINE+4]], {{[0-9]+}} lanes */
static void decays(int rates, long n, const double *y, double *row, double *totals)
{
    for (int r = 0; r < rates; r++) {
        for (long k = 0; k < n; k++)
            row[k] = y[k] * y[k + 1] + y[k + 2] * r;
        double total = 0;
        for (long k = n - 1; k >= 0; k--)
            total = 0.5 * total + row[k];
        totals[r] = total;
    }
}

int main(void)
{
    enum { RATES = 40, LONGEST = 300001 };
    double *y = malloc((LONGEST + 2) * sizeof *y), *row = malloc(LONGEST * sizeof *row);
    double totals[RATES];
    for (long k = 0; k < LONGEST + 2; k++)
        y[k] = 1.0 / (double)(k % 97 + 3);
    for (long n = 101; n <= LONGEST; n += LONGEST - 101) {
        decays(RATES, n, y, row, totals);
        printf("%a %a %a\n", totals[0], totals[RATES - 1], row[n - 1]);
    }
    return 0;
}
