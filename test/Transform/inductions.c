// Variables that move by a fixed step need no earlier iteration.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[2000], b[2000];

static int flattened(int rows, int columns)
{
    int k = 3;
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < rows; i++) // splits
        for (int j = 0; j < columns; j++)
            b[k++] = a[j] * i;
    return k;
}

static long walking(double *to, const double *from, unsigned n)
{
    const double *start = from;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    while (n--) { // splits
        *to-- = from[0] + from[1];
        from += 2;
    }
    return from - start + n;
}

static int counts_down(int i, int step)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    do { // splits
        b[i] += i;
        i -= step;
    } while (i > 10);
    return i;
}

static void appends(long first, long last)
{
    long at = last;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations{{$}}
    for (long k = first; k < last; k++) // splits
        b[at++] = b[k] + 1;
}

static void doubling(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: 'i < 2000' does not give a trip count {{.*}} [uncounted]
    for (int i = 1; i < 2000; i *= 2) // stays
        b[i] = 0;
}

int main(void)
{
    fill(a, 2000);
    printf("%d\n", flattened(41, 37));
    printf("%d\n", flattened(41, -1));
    printf("%ld\n", walking(b + 999, a, 901));
    printf("%d\n", counts_down(1999, 7));
    printf("%d\n", counts_down(5, 7));
    appends(3, 900);
    doubling();
    show(b, sizeof b);
}
