// An operand may be the result itself, if each element is read before it is written.
// RUN: %differential %s
#include "../Inputs/sample.h"

static double x[1001], y[1001];

static void combine(double *out, const double *a, const double *b)
{
    for (int i = 0; i < 1000; i++) // splits
        out[i] = a[i] / 3 + b[i];
}

static void shifted(double *out, const double *a)
{
    for (int i = 0; i < 1000; i++) // stays
        out[i] = a[i] / 3 + 1;
}

static void neighbours(double *out, const double *a)
{
    for (int i = 1; i < 1000; i++) // stays
        out[i] = a[i] / 3 + a[i - 1];
}

static int late(double *out, const double *a)
{
    int count = 0;
    for (int i = 0; i < 1000; i++) { // stays
        out[i] = -a[i];
        count += a[i] > 0;
    }
    return count;
}

int main(void)
{
    fill(x, 1001);
    fill(y, 1001);
    combine(x, x, y);
    combine(y, y, y);
    shifted(x + 1, x);
    neighbours(x, x);
    printf("%d\n", late(y, y));
    show(x, sizeof x);
    show(y, sizeof y);
}
