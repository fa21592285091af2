// Livermore kernel 4: banded linear equations.
// small: 1001 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 450000), reps = repetitions(argc, argv, 8900);
    double *x = doubles(n + n / 5, 0, 1), *y = doubles(n, 0, 1.0 / n);
    long m = (n - 7) / 2;

    for (long rep = 0; rep < reps; rep++) {
        for (long k = 6; k < n; k += m) {
            long lw = k - 6;
            double temp = x[k - 1];
            for (long j = 4; j < n; j += 5) {
                temp -= x[lw] * y[j];
                lw++;
            }
            x[k - 1] = y[4] * temp;
        }
        record(x[5 + m * any(3)]);
        x[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    return report();
}
