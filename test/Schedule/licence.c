// A program that reads errno keeps the order of its libm calls. One that tests exception flags sees
// none from a blocked kernel's padding, where zero would meet infinity.
// RUN: %parcc %s -o %t.c --report 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %parcc %s -o %t.c --report -DOBSERVE 2>&1 | FileCheck %s --check-prefix=EXACT
// RUN: %differential %s --flags=-DOBSERVE --ranks 2 | FileCheck %s --check-prefix=FLAGS
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 101 };
static double a[N][N], b[N][N], c[N][N];

int main(void)
{
    // FREE: :[[@LINE+2]]:5: remark: split: scheduling; interchange
    // EXACT: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            a[i][j] = b[i][j] = log(i + j + 2);

    // FREE: :[[@LINE+2]]:5: remark: split: scheduling; register blocking
    // EXACT: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];

    a[3][5] = b[7][9] = INFINITY;
    // EXACT: :[[@LINE+1]]:5: remark: split: scheduling; register blocking
    for (int i = 0; i < N; i++) // splits
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
#ifdef OBSERVE
    // FLAGS: errno 0, invalid 0
    printf("errno %d, invalid %d\n", errno, fetestexcept(FE_INVALID));
#endif
    printf("%a %a\n", c[N - 1][N - 1], c[N - 2][0]);
}
