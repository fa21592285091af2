// Livermore kernel 6: general linear recurrence equations.
// small: 67 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 1000), reps = repetitions(argc, argv, 4900);
    double *w = doubles(n, 0, 1), (*b)[n] = doubles(n * n, 0, 1.0 / n);

    for (long rep = 0; rep < reps; rep++) {
        for (long i = 1; i < n; i++) {
            w[i] = 0.01;
            for (long k = 0; k < i; k++)
                w[i] += b[k][i] * w[i - k - 1];
        }
        record(w[any(n)]);
        w[0] = uniform(0, 1);
    }
    record_all(w, n);
    return report();
}
