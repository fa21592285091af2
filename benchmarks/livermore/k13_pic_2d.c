// Livermore kernel 13: two-dimensional particle in cell.
// small: 257 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 250000), reps = repetitions(argc, argv, 2100);
    double(*p)[4] = doubles(n * 4, 0, 64), (*h)[64] = doubles(64 * 64, 0, 1);
    double(*b)[64] = doubles(64 * 64, 0, 0.01), (*c)[64] = doubles(64 * 64, 0, 0.01);
    double *y = doubles(96, 0, 1), *z = doubles(96, 0, 1);
    long *e = zeros(96, sizeof *e), *f = zeros(96, sizeof *f);
    for (int i = 0; i < 96; i++)
        e[i] = f[i] = 1;

    for (long rep = 0; rep < reps; rep++) {
        for (long ip = 0; ip < n; ip++) {
            long i1 = (long)p[ip][0] & 63, j1 = (long)p[ip][1] & 63;
            p[ip][2] += b[j1][i1];
            p[ip][3] += c[j1][i1];
            p[ip][0] += p[ip][2];
            p[ip][1] += p[ip][3];
            long i2 = ((long)p[ip][0] & 63) - 1, j2 = ((long)p[ip][1] & 63) - 1;
            p[ip][0] += y[i2 + 32];
            p[ip][1] += z[j2 + 32];
            i2 += e[i2 + 32];
            j2 += f[j2 + 32];
            h[j2][i2] += 1.0;
        }
        record(p[any(n)][0] + h[any(64)][any(63)]);
        p[any(n)][2] = uniform(0, 64);
    }
    record_all(p, n * 4);
    record_all(h, 64 * 64);
    return report();
}
