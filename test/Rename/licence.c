// A floating recurrence is scanned only under licence, and then alike on any number of ranks.
// RUN: %parcc --report %s -o %t.c 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: %parcc -fassociative-math --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %mpicc -O2 %t.c -o %t -lm
// RUN: %t > %t.one
// RUN: env PARCC_FORCE=1 PARCC_PROFILE=%t.json %mpiexec -n 2 %t | diff %t.one -
// RUN: FileCheck %s --check-prefix=PROFILE < %t.json
// RUN: env PARCC_FORCE=1 PARCC_TRANSPORT=mpi %mpiexec -n 3 %t | diff %t.one -
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.one
#define N 5000
#include "Inputs/arrays.h"

#include <math.h>

int main(void)
{
    show();
    // PROFILE: "line": [[#@LINE+4]],{{.*}}"max_ranks": 2
    // STRICT: [[#@LINE+3]]:5: remark: sequential
    // STRICT: -fassociative-math
    // CHECK: [[#@LINE+1]]:5: remark: split: scalar replacement of a; scan
    for (int i = 1; i < N; i++)
        a[i] = (1 + c[i] / 100) * (b[i] - a[i - 1]);

    // Each element must satisfy the recurrence to within 1e-12.
    // OUTPUT: {{^}}0 wrong
    int wrong = 0;
    for (int i = 1; i < N; i++)
        wrong += !(fabs(a[i] - (1 + c[i] / 100) * (b[i] - a[i - 1])) < 1e-12);
    printf("%d wrong\n", wrong);

    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < N; i++)
        b[i] = b[i - 1] * b[i - 1] / 2;
    show();
}
