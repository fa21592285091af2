// Members of an array's elements stay apart, even where the element is found through an index.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static struct atom {
    double position[3], force[3];
} atoms[301];
static int next[301];

int main(void)
{
    fill((double *)atoms, 301 * 6);
    for (int i = 0; i < 301; i++)
        next[i] = (int)(sample() % (i + 1)) - 1;
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < 301; i++) // splits
        for (int j = next[i]; j >= 0; j = next[j])
            for (int d = 0; d < 3; d++)
                atoms[i].force[d] += atoms[j].position[d];
    // CHECK-NOT: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < 301; i++)
        for (int j = next[i]; j >= 0; j = next[j])
            for (int d = 0; d < 3; d++)
                atoms[i].force[d] += atoms[j].force[2 - d];
    show(atoms, sizeof atoms);
}
