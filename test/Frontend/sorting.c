// qsort on an iteration's own data gives glibc's order, with ties and with a faulty comparison.
// RUN: %differential %s --ranks 2
#include "../Inputs/sample.h"

#include <stdlib.h>

static double x[640], ranked[600][2];
static int comparisons;

static int roughly(const void *a, const void *b)
{
    return (int)((*(const double *)a - *(const double *)b) / 3000);
}

static int counted(const void *a, const void *b)
{
    return comparisons++ % 3 ? roughly(a, b) : -1;
}

int main(void)
{
    fill(x, 640);
    for (int i = 0; i < 600; i++) { // splits
        double window[37] = {0};
        for (int k = 0; k < 37; k++)
            window[k] = x[i + k];
        qsort(window, i % 38, sizeof *window, roughly);
        for (int k = 0; k < 37; k++)
            ranked[i][0] = ranked[i][0] / 2 + window[k];
    }
    for (int i = 0; i < 600; i++) { // stays
        double window[5] = {x[i], x[i + 1], x[i + 2], x[i + 3], x[i + 4]};
        qsort(window, 5, sizeof *window, counted);
        ranked[i][1] = window[2];
    }
    show(ranked, sizeof ranked);
}
