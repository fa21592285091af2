// The guard measures ranges again at each call, as the lengths in memory may have changed.
// RUN: %differential %s
#include "../Inputs/sample.h"

static double a[1400];
static int length[100];

static void scale_rows(int longest, int width)
{
    for (int i = 0; i < 100; i++)
        length[i] = longest;
    for (int i = 0; i < 100; i++) // splits
        for (int k = 0; k < length[i]; k++)
            a[i * width + k] = a[i * width + k] * 0.5 + i;
}

int main(void)
{
    for (int call = 0; call < 5; call++)
        scale_rows(call < 4 ? 10 : 300, 10 + (getenv("UNSET") != NULL));
    show(a, sizeof a);
}
