// A floating bound gives a trip count, unless the counter could be rounded on the way to it.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <math.h>

static double a[2000];

static void up_to(double bound)
{
    for (int i = 0; i < bound; i++) // splits
        a[i] += i;
    for (size_t i = 0; i <= sqrt(bound * 900); i++) // splits
        a[i] *= 0.5;
}

static void rounded(float bound)
{
    for (int i = 33554000; i < bound; i++) // stays
        a[i - 33554000] += 1;
}

int main(void)
{
    for (int i = 0; i < 1e3; i++) // splits
        a[i] = i;
    up_to(900);
    up_to(900.25);
    up_to(-3);
    up_to(NAN);
    rounded(33554440.0F);
    show(a, sizeof a);
}
