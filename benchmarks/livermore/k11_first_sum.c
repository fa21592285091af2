// Livermore kernel 11: first sum.
// small: 1001 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 500000), reps = repetitions(argc, argv, 5400);
    double *x = doubles(n, 0, 1), *y = doubles(n, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        x[0] = y[0];
        for (long k = 1; k < n; k++)
            x[k] = x[k - 1] + y[k];
        record(x[any(n)]);
        y[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
