// Livermore kernel 3: inner product.
// small: 1001 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 500000), reps = repetitions(argc, argv, 5300);
    double *x = doubles(n, 0, 1), *z = doubles(n, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        double q = 0;
        // omp: parallel for reduction(+:q)
        for (long k = 0; k < n; k++)
            q += z[k] * x[k];
        record(q);
        x[any(n)] = uniform(0, 1);
    }

    return report();
}
