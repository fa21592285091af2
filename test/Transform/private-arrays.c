// An array that each iteration writes before it reads is private.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double x[101 * 40], out[101], kept[40];

static void filtered_list(void)
{
    double list[40];
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of list
    for (int i = 0; i < 101; i++) { // splits
        int n = 0;
        for (int j = 0; j < 40; j++)
            if (x[i * 40 + j] > 0)
                list[n++] = x[i * 40 + j];
        out[i] = 0;
        for (int k = 0; k < n; k++)
            out[i] = out[i] * 0.5 + list[k];
    }
}

static void reads_past_the_list(void)
{
    double list[41] = {0};
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: privatization of list
    for (int i = 0; i < 101; i++) {
        int n = 0;
        for (int j = 0; j < 40; j++)
            if (x[i * 40 + j] > 0)
                list[n++] = x[i * 40 + j];
        for (int k = 0; k <= n; k++)
            out[i] = out[i] * 0.5 + list[k];
    }
}

static void last_copy_is_kept(double *work, int m)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of work
    for (int i = 0; i < 101; i++) { // splits
        for (int j = 0; j < m; j++)
            work[j] = x[i * m + j];
        int k = 0;
        while (k < m - 1 && work[k] < 6000)
            k++;
        out[i] += work[k];
    }
}

static void iterates_at_least_once(double *work)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of work
    for (int i = 0; i < 101; i++) { // splits
        double scale = 1;
        while (1) {
            for (int j = 0; j < 40; j++)
                work[j] = scale * x[i * 40 + j];
            if (work[7] < 1)
                break;
            scale /= 2;
        }
        out[i] += work[9];
    }
}

static void may_not_iterate(double *work)
{
    // CHECK: :[[@LINE+2]]:5: remark:
    // CHECK-NOT: privatization of work
    for (int i = 0; i < 101; i++) {
        for (double scale = x[i]; scale > 1; scale /= 2)
            for (int j = 0; j < 40; j++)
                work[j] = scale * x[i * 40 + j];
        out[i] += work[9];
    }
}

static double plane[300][300];

static void has_two_dimensions(int rows, int columns)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; privatization of plane
    for (int t = 0; t < 101; t++) // splits
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++)
                plane[4 + i][4 + j] = x[t + i + j];
}

int main(void)
{
    fill(x, 101 * 40);
    filtered_list();
    reads_past_the_list();
    last_copy_is_kept(kept, 40);
    iterates_at_least_once(kept);
    may_not_iterate(kept);
    has_two_dimensions(290, 7);
    show(plane, sizeof plane);
    show(out, sizeof out);
    show(kept, sizeof kept);
}
