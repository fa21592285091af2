// Flat subscripts get their dimensions back, and the guard checks that they are real.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[3000];

static void last_column(int rows, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < rows; i++) // splits
        a[i * n + n - 1] = a[i * n] + a[(i + 1) * n - 2];
}

static void padded(size_t rows, size_t n, size_t colour)
{
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (size_t i = 1; i <= rows; i++) // splits
        for (size_t j = 1 + (i + colour) % 2; j <= n; j += 2) {
            size_t at = i * (n + 2) + j;
            a[at] = a[at - n - 2] + a[at + n + 2] + a[at - 1];
        }
}

static void rows_overlap(int rows, int n, int width)
{
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < rows; i++) // stays
        for (int j = 0; j < width; j++)
            a[i * n + j] = a[i * n + j] * 0.5 + i;
}

static void constant_rows(int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < n; j++)
            a[i * 50 + j] += a[i * 50 + 49];
}

int main(void)
{
    fill(a, 3000);
    last_column(101, 7);
    padded(41, 37, 1);
    rows_overlap(101, 7, 8);
    constant_rows(47);
    constant_rows(55);
    show(a, sizeof a);
}
