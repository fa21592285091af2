// Livermore kernel 22: Planckian distribution.
// small: 101 3
// expect: parallel
#include "livermore.h"

#include <math.h>

int main(int argc, char **argv)
{
    long n = size(argc, argv, 200000), reps = repetitions(argc, argv, 2100);
    double *u = doubles(n, 1, 2), *v = doubles(n, 0.2, 1), *w = doubles(n, 0, 1);
    double *x = doubles(n, 0, 1), *y = doubles(n, 0, 1);
    double expmax = 20.0;
    u[n - 1] = 0.99 * expmax * v[n - 1];

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long k = 0; k < n; k++) {
            y[k] = u[k] / v[k];
            w[k] = x[k] / (exp(y[k]) - 1.0);
        }
        record(w[any(n)]);
        u[any(n)] = uniform(1, 2);
    }
    record_all(y, n);
    record_all(w, n);
    return report();
}
