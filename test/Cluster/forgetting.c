// What a step was found to read is forgotten when its region ends, as the indices may then change.
// RUN: %differential %s --ranks 3,5 --transports mpi
#include <stdio.h>
#include <stdlib.h>

#define N 4000

static void smooth(int n, const int *from, double *x, double *y)
{
    for (int t = 0; t < 6; t++) {
        for (int i = 0; i < n; i++) // splits
            y[i] = x[from[i]] + 1;
        for (int i = 0; i < n; i++) // splits
            x[i] = 0.5 * y[i] + i;
    }
}

int main(void)
{
    double *x = calloc(N, sizeof *x), *y = calloc(N, sizeof *y);
    int *from = malloc(N * sizeof *from);
    for (int shift = 0; shift < N; shift += 700) {
        for (int i = 0; i < N; i++)
            from[i] = (i + shift) % N;
        smooth(N, from, x, y);
        printf("%a %a %a\n", x[1], x[N / 2], x[N - 1]);
        if (getenv("STOP")) // unseen code, so that each call is a region of its own
            break;
    }
}
