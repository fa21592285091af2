// A search for the index of an extremum is a reduction, if the loop leaves the array alone.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
// RUN: %differential %s --ranks 3
#include "Inputs/arrays.h"

static void run(int n)
{
    int greatest = 0, moving = 0;
    size_t least = 0;

    // CHECK: [[#@LINE+1]]:5: remark: split: search by value
    for (int i = 1; i < n; i++) { // splits
        if (a[i] * a[i] < a[least] * a[least])
            least = i;
        greatest = b[greatest] > b[i] ? greatest : i;
    }
    // CHECK: [[#@LINE+1]]:5: remark: sequential
    for (int i = 1; i < n; i++) { // stays
        if (c[i] < c[moving])
            moving = i;
        c[moving] += 0.125;
    }
    printf("%zu %d %d\n", least, greatest, moving);
    show();
}

int main(void)
{
    show();
    b[100] = b[900] = 5;
    a[7] = a[1100] = 0;
    run(N);
    run(N);
    run(0);
}
