// Counters and thresholds at the ends of their types are not taken for ordinary longs.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <limits.h>

static double a[1000], b[1000];

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void windows(const size_t *starts, size_t n)
{
    for (int i = 0; i < 200; i++) { // splits
        size_t sum = (size_t)fibonacci(i % 9), start = starts[i % 3];
        for (size_t j = start; j < n; j++)
            sum += j ? (size_t)(b[j - 1] > 0) : 7;
        for (size_t j = (size_t)-2; j < 3; j++)
            sum += j * j;
        a[i] = (double)sum;
    }
}

static void thresholds(long limit, int n)
{
    for (int i = 0; i < n; i++) // splits
        a[i] = i <= limit ? a[i] + b[i] : a[i] * 2;
    for (int i = 0; i < n; i++) // splits
        a[i] = i + 1 > limit ? a[i] + b[i] : a[i] * 2;
}

int main(void)
{
    fill(b, 1000);
    windows((size_t[]){5, (size_t)-1, (size_t)-100}, 200);
    thresholds(LONG_MIN, 1000);
    thresholds(LONG_MAX, 1000);
    thresholds(77, 1000);
    show(a, sizeof a);
}
