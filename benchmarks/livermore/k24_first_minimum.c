// Livermore kernel 24: location of the first minimum.
// small: 1001 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 1000000), reps = repetitions(argc, argv, 2300);
    double *x = doubles(n, 0, 1);
    x[n / 2] = -1.0e10;

    for (long rep = 0; rep < reps; rep++) {
        long m = 0;
        for (long k = 1; k < n; k++)
            if (x[k] < x[m])
                m = k;
        record(m);
        x[any(n)] = uniform(-2.0e10, 0);
    }

    return report();
}
