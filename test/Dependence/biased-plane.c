// x - part * n points outside the array, and says nothing of where that ends.
// RUN: %differential %s
#include "../Inputs/sample.h"

static double x[1000], y[1000];
static int column[1000], counts[1000];

static void gather(double *to, const double *from, int part, int n)
{
    for (int i = 0; i < n; i++) // splits
        to[i] = from[column[i] - part * n] + 1;
}

static void count(int *bins, int part, int n)
{
    for (int i = 0; i < n; i++) // splits
        bins[column[i] - part * n]++;
}

int main(void)
{
    fill(x, 1000);
    for (int i = 0; i < 1000; i++)
        column[i] = 70000 + (int)(sample() % 1000);
    double *copy = __builtin_calloc(1000, sizeof *copy);
    gather(copy, x, 70, 1000);
    gather(y, copy, 70, 1000);
    gather(y, y, 70, 1000);
    count(counts, 70, 1000);
    show(y, sizeof y);
    show(counts, sizeof counts);
}
