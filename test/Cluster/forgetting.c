// What a step was found to read is forgotten when its region ends, as the indices may then change.
// RUN: %differential %s --ranks 3,5 --transports mpi
#include <stdio.h>

#define N 4000
static double x[N], y[N];
static int from[N];

static void smooth(int n)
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
    for (int shift = 0; shift < N; shift += 700) {
        for (int i = 0; i < N; i++)
            from[i] = (i + shift) % N;
        smooth(N);
        printf("%a %a %a\n", x[1], x[N / 2], x[N - 1]);
        fflush(NULL);
    }
}
