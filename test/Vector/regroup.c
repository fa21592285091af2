// A sum that may be regrouped is vectorized, and has the same bits on every instruction set.
// RUN: %parcc -fassociative-math --link-runtime -I%S/Inputs %s -o %t.c && FileCheck %s < %t.c
// DEFINE: %{build} = %mpicc -O2 -I%S/Inputs %t.c %build/lib/libparcc_runtime.a -lm -o %t
// RUN: %{build} && %mpiexec -n 2 %t > %t.vector
// RUN: %{build} -DPARCC_VECTOR_LIMIT=0 && %mpiexec -n 3 %t | diff - %t.vector
// RUN: FileCheck --check-prefix=OUT %s < %t.vector
// RUN: %parcc -I%S/Inputs %s -o %t.c && not grep "sum_[p]arts" %t.c
#include "check.h"

enum { N = 100003 };
double x[N];

int main(void)
{
    double sum = 0, exact = 0;
    FILL(x, next() % 1000 / 7.0);
    // CHECK: double sum_{{parts}}[32]
    // CHECK: line [[@LINE+1]], 8 lanes
    for (int i = 0; i < N; i++) {
        sum += x[i] / 3;
        exact += i;
    }
    SHOW(sum);
    // OUT: 5000250003
    printf("%.0f\n", exact);
    return 0;
}
