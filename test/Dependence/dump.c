// Each stage's table is symbolic, and listed in full when it is small.
// RUN: %parcc %s -o %t.c --dump=ist,deps,groups,mapping -n 2 | FileCheck %s

void lagged(double *a, const double *b)
{
    double t;
    for (int i = 4; i < 24; i++) {
        t = b[i] * b[i + 1];
        a[i] = a[i - 4] / t;
    }
}

// CHECK:      Iteration Space Table, loop at {{.*}}dump.c:7:5
// CHECK:        [[S:S[0-9]]]: a[i] = a[i - 4] / t
// CHECK-NEXT:     domain { [[S]][i] : 4 <= i <= 23 }
// CHECK-NEXT:     reads  { [[S]][i] -> a[-4 + i] }
// CHECK-NEXT:     writes { [[S]][i] -> a[i] }
// CHECK-NEXT:     { [[S]][{{(i = )?}}4] } writes { a[4] } reads { a[0] }

// CHECK:      Dependences
// CHECK-NEXT:   as written
// CHECK-NEXT:     output t -> t, distance 1, broken by privatization
// CHECK-NEXT:     input b[i + 1] -> b[i], distance 1
// CHECK-NEXT:     flow a[i] -> a[i - 4], distance 4
// CHECK-NEXT:   after renaming
// CHECK-NEXT:     flow a[i] -> a[i - 4], distance 4

// CHECK:      Group Table
// CHECK:        degree of parallelism: 4
// CHECK-NEXT:   group 0: 0 4 8 12 16

// CHECK:      Iteration Mapping Table
// CHECK:        rank 0: [0, 2) [4, 6) [8, 10) [12, 14) [16, 18)
// CHECK-NEXT:   rank 1: [2, 4) [6, 8)
