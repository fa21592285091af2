// Livermore kernel 5: tridiagonal elimination, below the diagonal.
// small: 1001 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 350000), reps = repetitions(argc, argv, 2600);
    double *x = doubles(n, 0, 1), *y = doubles(n, 0, 1), *z = doubles(n, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        for (long i = 1; i < n; i++)
            x[i] = z[i] * (y[i] - x[i - 1]);
        record(x[any(n)]);
        y[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
