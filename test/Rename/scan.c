// Linear recurrences on integers are composed block by block, exactly.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static int length[N], start[N];
static unsigned filtered[N];

static void run(int n)
{
    long total = 11;
    unsigned previous = 2;
    unsigned long seed = -5;

    // CHECK: [[#@LINE+1]]:5: remark: split: scan of total
    for (int i = 0; i < n; i++) { // splits
        start[i] = total;
        total += length[i];
    }
    // CHECK: [[#@LINE+1]]:5: remark: split: scalar replacement of start; scan
    for (int i = 1; i < n; i++) // splits
        start[i] = length[i] - start[i - 1] + start[i];
    // CHECK: [[#@LINE+1]]:5: remark: split: scan of seed
    for (int i = 0; i < n; i++) { // splits
        seed = (seed * 1103515245 + 12345) & 0x7fffffff;
        a[i] = seed % 1000 + start[i];
    }
    // CHECK: [[#@LINE+1]]:5: remark: split: forward substitution; scan of previous
    for (int i = 0; i < n; i++) { // splits
        filtered[i] = 3 * previous + (unsigned)length[i];
        previous = filtered[i] - previous;
    }
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < n; i++) // stays
        start[i] = start[i - 1] / 2 + start[i];
    show();
    printf("%ld %lu %d %u %u\n", total, seed, start[n / 2], previous, filtered[n / 2]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        length[i] = rand() % 90;
    run(N);
    run(513);
    run(0);
}
