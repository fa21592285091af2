// With the user's licence a sum is regrouped, in the same way at every rank count.
// RUN: %parcc %s -o %t.c -fassociative-math --report | FileCheck %s
// RUN: %mpicc -O2 %t.c -o %t -lm
// RUN: %t > %t.alone
// RUN: env PARCC_FORCE=1 %mpiexec -n 3 %t | diff %t.alone -
// RUN: env PARCC_FORCE=1 PARCC_TRANSPORT=mpi %mpiexec -n 2 %t | diff %t.alone -
// RUN: FileCheck %s --check-prefix=VALUE < %t.alone
#include <stdio.h>

int main(void)
{
    double sum = 0;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; reduction of sum
    for (int i = 1; i <= 100000; i++)
        sum += 1.0 / i;
    // VALUE: 12.09014612986 0x
    printf("%.11f %a\n", sum, sum);
}
