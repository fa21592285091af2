// A loop with an error exit splits. If the exit is taken, nothing shows of later iterations, though
// they would crash, write out of bounds or never end.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s --ranks 3
// RUN: %parcc %s -o %t.c --report -fopenmp | FileCheck %s --check-prefix=THREADS
#include "../Inputs/sample.h"

#include <setjmp.h>
#include <stdlib.h>

enum { COUNT = 900 };

static int place[COUNT], divisor[COUNT], step[COUNT], out[COUNT][4];
static jmp_buf recovery;

static void run(void)
{
    // CHECK: :[[@LINE+2]]:5: remark: split: independent iterations; speculation on error exits
    // THREADS: :[[@LINE+1]]:5: remark: sequential: an error exit
    for (int i = 0; i < COUNT; i++) { // splits
        int scratch[4] = {0};
        if (divisor[i] == 99)
            longjmp(recovery, i);
        for (unsigned k = 0; k != 8; k += (unsigned)step[i])
            scratch[place[i]] += 1000 / divisor[i] + divisor[(long)step[i] * step[i]];
        out[i][0] += scratch[1] + scratch[2];
    }
}

static void attempt(int *array, int poison)
{
    int old = array[800];
    array[800] = poison;
    divisor[200] = 99;
    if (!setjmp(recovery))
        run();
    array[800] = old;
    show(out, sizeof out);
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        place[i] = (int)(sample() % 4);
        divisor[i] = 1 + (int)(sample() % 50);
        step[i] = 1 << sample() % 3;
    }
    run();
    attempt(divisor, 0);
    attempt(place, 7);
    attempt(step, 1 << 20);
    attempt(step, 0);
}
