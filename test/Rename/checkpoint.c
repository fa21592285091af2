// A carried scalar is computed ahead of the loop, unless it needs what the loop stores.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n)
{
    double last = 1, before_last = 2, x = 0.1;
    unsigned seed = 1;

    // CHECK: [[#@LINE+1]]:5: remark: split: wrap-around of before_last, last
    for (int i = 0; i < n; i++) { // splits
        a[i] = (b[i] + last + before_last) / 3;
        before_last = last;
        last = b[i];
    }
    show();
    // CHECK: [[#@LINE+1]]:5: remark: split: checkpointing of seed, x
    for (int i = 0; i < n; i++) { // splits
        seed ^= seed << 13;
        seed ^= seed >> 17;
        x += 0.01;
        a[i] = (b[i] / (1 + x * x) + c[i] / x) / (1 + seed % 100);
    }
    show();
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 0; i < n; i++) { // stays
        a[i] = b[i] * last;
        last = a[i];
    }
    show();
    printf("%a %a %a %u\n", last, before_last, x, seed);
}

int main(void)
{
    show();
    run(N);
    run(257);
    run(0);
}
