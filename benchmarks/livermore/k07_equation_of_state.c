// Livermore kernel 7: equation of state fragment.
// small: 995 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 250000), reps = repetitions(argc, argv, 15000);
    double *x = doubles(n, 0, 1), *y = doubles(n, 0, 1), *z = doubles(n, 0, 1);
    double *u = doubles(n + 6, 0, 1);
    double q = uniform(0, 1), r = uniform(0, 1), t = uniform(0, 1);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long k = 0; k < n; k++)
            x[k] = u[k] + r * (z[k] + r * y[k]) +
                   t * (u[k + 3] + r * (u[k + 2] + r * u[k + 1]) +
                        t * (u[k + 6] + q * (u[k + 5] + q * u[k + 4])));
        record(x[any(n)]);
        u[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
