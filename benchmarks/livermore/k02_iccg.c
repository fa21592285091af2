// Livermore kernel 2: excerpt from an incomplete Cholesky conjugate gradient.
// small: 1001 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 250000), reps = repetitions(argc, argv, 8300);
    double *x = doubles(2 * n + 2, 0, 1), *v = doubles(2 * n + 2, 0, 0.25);

    for (long rep = 0; rep < reps; rep++) {
        long ii = n, ipntp = 0;
        do {
            long ipnt = ipntp;
            ipntp += ii;
            ii /= 2;
            long i = ipntp - 1;
            for (long k = ipnt + 1; k < ipntp; k += 2) {
                i++;
                x[i] = x[k] - v[k] * x[k - 1] - v[k + 1] * x[k + 1];
            }
        } while (ii > 0);
        record(x[n + any(n)]);
        x[any(n)] = uniform(0, 1);
    }
    record_all(x, 2 * n);
    return report();
}
