// Livermore kernel 18: two-dimensional explicit hydrodynamics fragment.
// small: 100 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 16000), reps = repetitions(argc, argv, 8700);
    long count = 7 * (n + 1), kn = 6, jn = n;
    double(*za)[n + 1] = doubles(count, 0, 1e-6), (*zb)[n + 1] = doubles(count, 0, 1e-6);
    double(*zu)[n + 1] = doubles(count, 0, 1e-6), (*zv)[n + 1] = doubles(count, 0, 1e-6);
    double(*zp)[n + 1] = doubles(count, 0, 1), (*zq)[n + 1] = doubles(count, 0, 1);
    double(*zr)[n + 1] = doubles(count, 0, 1), (*zz)[n + 1] = doubles(count, 0, 1);
    double(*zm)[n + 1] = doubles(count, 1e6, 2e6);
    double t = 0.0037, s = 0.0041;

    for (long rep = 0; rep < reps; rep++) {
        for (long k = 1; k < kn; k++) {
            // omp: parallel for
            for (long j = 1; j < jn; j++) {
                za[k][j] = (zp[k + 1][j - 1] + zq[k + 1][j - 1] - zp[k][j - 1] - zq[k][j - 1]) *
                           (zr[k][j] + zr[k][j - 1]) / (zm[k][j - 1] + zm[k + 1][j - 1]);
                zb[k][j] = (zp[k][j - 1] + zq[k][j - 1] - zp[k][j] - zq[k][j]) *
                           (zr[k][j] + zr[k - 1][j]) / (zm[k][j] + zm[k][j - 1]);
            }
        }
        for (long k = 1; k < kn; k++) {
            // omp: parallel for
            for (long j = 1; j < jn; j++) {
                zu[k][j] += s * (za[k][j] * (zz[k][j] - zz[k][j + 1]) -
                                 za[k][j - 1] * (zz[k][j] - zz[k][j - 1]) -
                                 zb[k][j] * (zz[k][j] - zz[k - 1][j]) +
                                 zb[k + 1][j] * (zz[k][j] - zz[k + 1][j]));
                zv[k][j] += s * (za[k][j] * (zr[k][j] - zr[k][j + 1]) -
                                 za[k][j - 1] * (zr[k][j] - zr[k][j - 1]) -
                                 zb[k][j] * (zr[k][j] - zr[k - 1][j]) +
                                 zb[k + 1][j] * (zr[k][j] - zr[k + 1][j]));
            }
        }
        for (long k = 1; k < kn; k++) {
            // omp: parallel for
            for (long j = 1; j < jn; j++) {
                zr[k][j] = zr[k][j] + t * zu[k][j];
                zz[k][j] = zz[k][j] + t * zv[k][j];
            }
        }
        record(zr[any(7)][any(n)] + zz[any(7)][any(n)]);
        zp[any(7)][any(n)] = uniform(0, 1);
    }
    record_all(zu, count);
    record_all(zv, count);
    record_all(zr, count);
    record_all(zz, count);
    return report();
}
