// A program that reads errno keeps the order of its libm calls, and one that tests exception flags
// gets no arithmetic on padding.
// RUN: %parcc %s -o %t.c --report 2>&1 | FileCheck %s --check-prefixes=CALLS,PADS
// RUN: %parcc %s -o %t.c --report -DOBSERVE 2>&1 | FileCheck %s --check-prefix=EXACT \
// RUN:     --implicit-check-not=interchange --implicit-check-not='register blocking'
#include <errno.h>
#include <fenv.h>
#include <math.h>

double a[500][500], b[500][500], c[500][500];

int main(void)
{
    // CALLS: :[[@LINE+2]]:5: remark: split: scheduling; interchange
    // EXACT: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int j = 0; j < 500; j++)
        for (int i = 0; i < 500; i++)
            a[i][j] = log(b[i][j]);

    // PADS: :[[@LINE+2]]:5: remark: split: scheduling; register blocking
    // EXACT: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < 500; i++)
        for (int j = 0; j < 500; j++)
            for (int k = 0; k < 500; k++)
                c[i][j] += a[i][k] * b[k][j];
#ifdef OBSERVE
    return errno + fetestexcept(FE_INVALID);
#endif
}
