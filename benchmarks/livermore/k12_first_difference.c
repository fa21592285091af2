// Livermore kernel 12: first difference.
// small: 1000 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 500000), reps = repetitions(argc, argv, 15000);
    double *x = doubles(n, 0, 1), *y = doubles(n + 1, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long k = 0; k < n; k++)
            x[k] = y[k + 1] - y[k];
        record(x[any(n)]);
        y[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
