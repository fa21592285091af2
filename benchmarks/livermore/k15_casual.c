// Livermore kernel 15: casual Fortran, a development version.
// small: 101 3
// expect: parallel
#include "livermore.h"

#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

int main(int argc, char **argv)
{
    long n = size(argc, argv, 30000), reps = repetitions(argc, argv, 650);
    double(*vy)[n] = doubles(7 * n, 0, 1), (*vs)[n] = doubles(7 * n, 0, 1);
    double(*vf)[n] = doubles(7 * n, 1, 2), (*vg)[n] = doubles(7 * n, 0, 1);
    double(*vh)[n] = doubles(7 * n, 0, 1);
    double ar = 0.053, br = 0.073;
    long ng = 7, nz = n;

    for (long rep = 0; rep < reps; rep++) {
        for (long j = 1; j < ng; j++) {
            // omp: parallel for
            for (long k = 1; k < nz; k++) {
                if (j + 1 >= ng) {
                    vy[j][k] = 0.0;
                    continue;
                }
                double r, s, t = vh[j + 1][k] > vh[j][k] ? ar : br;
                if (vf[j][k] < vf[j][k - 1]) {
                    r = MAX(vh[j][k - 1], vh[j + 1][k - 1]);
                    s = vf[j][k - 1];
                } else {
                    r = MAX(vh[j][k], vh[j + 1][k]);
                    s = vf[j][k];
                }
                vy[j][k] = sqrt(vg[j][k] * vg[j][k] + r * r) * t / s;
                if (k + 1 >= nz) {
                    vs[j][k] = 0.0;
                    continue;
                }
                if (vf[j][k] < vf[j - 1][k]) {
                    r = MAX(vg[j - 1][k], vg[j - 1][k + 1]);
                    s = vf[j - 1][k];
                    t = br;
                } else {
                    r = MAX(vg[j][k], vg[j][k + 1]);
                    s = vf[j][k];
                    t = ar;
                }
                vs[j][k] = sqrt(vh[j][k] * vh[j][k] + r * r) * t / s;
            }
        }
        record(vy[any(7)][any(n)] + vs[any(7)][any(n)]);
        vf[any(7)][any(n)] = uniform(1, 2);
    }
    record_all(vy, 7 * n);
    record_all(vs, 7 * n);
    return report();
}
