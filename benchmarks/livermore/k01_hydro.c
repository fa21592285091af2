// Livermore kernel 1: hydrodynamics fragment.
// small: 1001 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 350000), reps = repetitions(argc, argv, 18000);
    double *x = doubles(n, 0, 1), *y = doubles(n, 0, 1), *z = doubles(n + 11, 0, 1);
    double q = uniform(0, 1), r = uniform(0, 1), t = uniform(0, 1);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long k = 0; k < n; k++)
            x[k] = q + y[k] * (r * z[k + 10] + t * z[k + 11]);
        record(x[any(n)]);
        z[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
