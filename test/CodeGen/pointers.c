// Workers see memory at other addresses, but the program only ever sees rank 0's.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <stdint.h>

static double pool[300];
static double *picked[300];
static const double *optional[300];
static uintptr_t addresses[300];

static void *untyped[300];
static void (*typed[300])(double *, int);

static void function_addresses(void)
{
    untyped[299] = (void *)fill;
    for (int i = 0; i < 300; i++) // splits
        typed[i] = (void (*)(double *, int))untyped[i];
    printf("%d %d\n", typed[298] == NULL, typed[299] == fill);
}

int main(void)
{
    double *last = NULL;
    int wrong = 0;
    function_addresses();
    fill(pool, 300);
    for (int i = 0; i < 300; i += 3)
        optional[i] = &pool[i];
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < 300; i++) { // splits
        picked[i] = optional[i] ? NULL : &pool[299 - i];
        addresses[i] = (uintptr_t)&pool[i];
        if (optional[i] == &pool[i])
            last = &pool[i];
    }
#pragma parcc serial
    for (int i = 0; i < 300; i++)
        wrong += picked[i] != (i % 3 ? &pool[299 - i] : NULL) || addresses[i] != (uintptr_t)&pool[i];
    printf("%d %td\n", wrong, last - pool);
}
