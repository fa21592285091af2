// The last block and the last cut stop where the counter's type does.
// RUN: %differential %s --ranks 3
#include "../Inputs/sample.h"

#include <limits.h>
#include <math.h>

static double a[1100], b[1100];

int main(void)
{
    double previous = 0;
    fill(b, 1100);
    for (int i = INT_MAX - 1001; i < INT_MAX; i++) { // splits
        double current = b[INT_MAX - i];
        a[INT_MAX - i] = sin(previous + current);
        previous = current;
    }
    for (int i = INT_MAX - 1001; i < INT_MAX; i++) // splits
        a[i - (INT_MAX - 1001)] = cos(a[i - (INT_MAX - 1003)]);
    show(a, sizeof a);
}
