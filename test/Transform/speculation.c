// What the original loop would not evaluate, or not assign, must have no effect.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <errno.h>
#include <limits.h>
#include <math.h>

static double x[1000];
static int count[1000] = {3};

static void followers(void)
{
    double best = -1e9, root = 0;
    int share = 0;
    for (int i = 0; i < 1000; i++)
        if (x[i] > best) {
            best = x[i];
            share = 1000 / count[i];
        }
    best = -1e9;
    errno = 0;
    for (int i = 0; i < 1000; i++)
        if (x[i] > best) {
            best = x[i];
            root = sqrt(x[i]);
        }
    printf("%d %a %d\n", share, root, errno);
}

static void overflowing_quotient(int dividend, int divisor)
{
    static double y[1000];
    for (int i = 0; i < 1000; i++) // splits
        y[i] = divisor == -1 ? i : x[i + dividend / divisor];
    show(y, sizeof y);
}

static void chained_quotients(int n, int d)
{
    for (int i = 0; i < n / d / d / d / d / d / d / d / d; i += d / d / d / d) // splits
        count[i + n / d / d / d / d % n] += i;
    show(count, sizeof count);
}

static void never_assigned(int last)
{
    double sum;
    int i;
    for (last = -1, sum = 0, i = 0; i < 1000; i++) { // splits
        double term = exp(x[i] * 1e-9) * cos(x[i]);
        sum += term;
        if (sum > 1e9)
            last = i;
    }
    printf("%d\n", last);
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        x[i] = i ? -1.0 - i % 7 : 4;
    followers();
    overflowing_quotient(INT_MIN, -1);
    chained_quotients(1000, 1);
    never_assigned(5);
}
