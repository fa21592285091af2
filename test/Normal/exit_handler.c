// A handler that runs at exit can still read a variable of the time loop that exited.
// RUN: %differential %s --ranks 2 --transports mpi
#include <stdio.h>
#include <stdlib.h>

enum { N = 900 };
static double a[N], b[N], *latest;

static void report(void)
{
    printf("%g\n", latest[1]);
}

int main(void)
{
    atexit(report);
    for (int t = 0; t < 20; t++) {
        double weights[2] = {t, t + 1};
        latest = weights;
        for (int i = 1; i < N; i++) // splits
            b[i] = a[i - 1] + i;
        for (int i = 0; i < N; i++)
            a[i] = b[i];
        if (t == 7)
            exit(0);
    }
}
