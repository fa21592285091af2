// Livermore kernel 23: two-dimensional implicit hydrodynamics fragment.
// small: 100 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 24000), reps = repetitions(argc, argv, 2800);
    long count = 7 * (n + 1);
    double(*za)[n + 1] = doubles(count, 0, 1), (*zz)[n + 1] = doubles(count, 0, 1);
    double(*zr)[n + 1] = doubles(count, 0, 0.25), (*zb)[n + 1] = doubles(count, 0, 0.25);
    double(*zu)[n + 1] = doubles(count, 0, 0.25), (*zv)[n + 1] = doubles(count, 0, 0.25);

    for (long rep = 0; rep < reps; rep++) {
        for (long j = 1; j < 6; j++) {
            for (long k = 1; k < n; k++) {
                double qa = za[j + 1][k] * zr[j][k] + za[j - 1][k] * zb[j][k] +
                            za[j][k + 1] * zu[j][k] + za[j][k - 1] * zv[j][k] + zz[j][k];
                za[j][k] += 0.175 * (qa - za[j][k]);
            }
        }
        record(za[any(7)][any(n)]);
        zz[any(7)][any(n)] = uniform(0, 1);
    }
    record_all(za, count);
    return report();
}
