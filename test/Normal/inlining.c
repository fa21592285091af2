// Parameters that a callee leaves alone are replaced by their arguments.
// RUN: %parcc --dump=ir %s -o %t.c 2>&1 | FileCheck %s
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 211 };
static const double scale = 0.25;
static double out[N];

static void fill(double row[], int count, double base, double *total, int *unwanted)
{
    static const int weight[4] = {3, 1, 4, 1};
    *total = 0;
    for (int q = 0; q < count; q++) {
        row[q] = base * weight[q] * scale;
        *total += row[q];
    }
    if (unwanted)
        printf("%d\n", *unwanted);
}

static int halve(int n)
{
    n /= 2;
    return n;
}

int main(void)
{
    // CHECK: int weight[4] = {3, 1, 4, 1};
    // CHECK: sum = 0
    // CHECK: q < 4
    // CHECK: sum += part[q];
    // CHECK: out[i] = sum + part[
    for (int i = 0; i < N; i++) { // splits
        double part[4], sum;
        fill(part, 4, i, &sum, NULL);
        out[i] = sum + part[halve(i) % 4] + i;
    }
    for (int i = 0; i < N; i++)
        printf("%a\n", out[i]);
}
