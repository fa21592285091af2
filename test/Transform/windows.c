// Unknown subscripts are guessed to stay in a window. A wrong guess costs time, and nothing else.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <stdlib.h>

enum { COUNT = 301, WIDTH = 12 };

static int next[COUNT], total[COUNT];

static void search(int n, int *seen)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}privatization of seen; speculation on seen
    for (int source = 0; source < COUNT; source++) { // splits
        for (int v = 0; v < n; v++)
            seen[v] = 0;
        for (int v = source % n; !seen[v]; v = next[v])
            total[source] += seen[v] = v + 1;
    }
    show(total, sizeof total);
}

static void bin(double *rows, int width, int spread)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; speculation on rows
    for (int i = 0; i < COUNT - 1; i++) // splits
        for (int j = 0; j < COUNT; j++) {
            double *cell = &rows[i * width + (next[j] + i) % 97 * spread / 97];
            *cell = *cell / 2 + j;
        }
    show(rows, sizeof *rows * COUNT * WIDTH);
}

static void mix(double *rows, int width)
{
    // CHECK-NOT: :[[@LINE+1]]:5: remark: split: {{.*}}speculation
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < width; j++)
            rows[i * width + j] += rows[next[i] * width + j];
    show(rows, sizeof *rows * COUNT * WIDTH);
}

int main(void)
{
    int *seen = calloc(COUNT, sizeof *seen);
    double *rows = calloc(COUNT, WIDTH * sizeof *rows);

    for (int v = 0; v < COUNT; v++)
        next[v] = (int)(sample() % COUNT);
    search(COUNT, seen);
    search(COUNT / 2, seen);
    bin(rows, WIDTH, WIDTH);
    bin(rows, WIDTH, WIDTH + 1);
    mix(rows, WIDTH);
    show(seen, sizeof *seen * COUNT);
    free(seen);
    free(rows);
}
