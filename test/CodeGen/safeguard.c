// A bound that is never reached does not overflow the estimate of work.
// RUN: %differential %s --ranks 2 --transports auto --cflags='-O1 -ftrapv'
#include <stdio.h>

enum { N = 10000 };
static double a[N], b[N];

static void relax(long limit, int n)
{
    for (long t = 0; t < limit; t++) {
        for (int i = 1; i < n - 1; i++) // splits
            b[i] = (a[i - 1] + a[i + 1]) / 2 + 1;
        for (int i = 1; i < n - 1; i++)
            a[i] = b[i];
        if (a[n / 2] > 20)
            break;
    }
}

int main(int argc, char **argv)
{
    relax(argc * 1000000000000000, N + 1 - argc);
    printf("%a\n", a[3]);
    return argv == NULL;
}
