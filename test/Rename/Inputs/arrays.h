/* Three arrays, and a way to see all of them. No loop here splits. */
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 1200
#endif

static double a[N], b[N], c[N];

/* Prints a hash of the arrays, and gives them new values. */
static void show(void)
{
    double *arrays[] = {a, b, c};
    unsigned long hash = 0;
    for (int i = 0; i < 3 * N; i++) {
        union {
            double real;
            unsigned long bits;
        } element = {arrays[i % 3][i / 3]};
        hash = hash * 1000003 + element.bits;
        arrays[i % 3][i / 3] = rand() % 2001 / 1000.0 - 1;
    }
    printf("%lx\n", hash);
}
