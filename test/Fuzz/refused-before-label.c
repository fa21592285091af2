// A refusal between a goto and its label once made the goto look like a way out of the loop.
// RUN: %parcc %s --report | FileCheck %s
#include <stdlib.h>

void f(int *a, char **p)
{
    // CHECK: [[@LINE+1]]:5: remark: sequential: the call to 'free'
    for (int i = 0; i < 9000; i++) {
        for (int k = 0; k < 4; k++)
            if (a[i + k])
                goto next;
        free(p[i]);
    next:;
    }
}
