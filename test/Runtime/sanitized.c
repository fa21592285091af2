// AddressSanitizer reports nothing of the runtime's, though footprints overshoot these arrays.
// RUN: env ASAN_OPTIONS=detect_leaks=0 %differential %s --ranks 2 --cflags=-fsanitize=address
#include <stdio.h>
#include <stdlib.h>

enum { N = 900, USED = 800 };

int main(void)
{
    double *x = calloc(N, sizeof *x), *y = calloc(USED, sizeof *y);
    double **rows = malloc(USED * sizeof *rows);
    for (int i = 0; i < USED; i++)
        rows[i] = y + i;
    for (int i = 0; i < N; i++) // splits
        x[i] = i;
    for (int i = 0; i < N; i++)
        if (x[i] < USED)
            y[i] += x[i];
    for (int i = 0; i < N; i++)
        if (x[i] < USED)
            rows[i][0] += 1;
    printf("%g\n", y[USED - 1]);
}
