// Livermore kernel 8: alternating-direction implicit integration.
// small: 100 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 30000), reps = repetitions(argc, argv, 7300);
    long count = 2 * (n + 1) * 5;
    double(*u1)[n + 1][5] = doubles(count, 0, 1), *du1 = doubles(n, 0, 1);
    double(*u2)[n + 1][5] = doubles(count, 0, 1), *du2 = doubles(n, 0, 1);
    double(*u3)[n + 1][5] = doubles(count, 0, 1), *du3 = doubles(n, 0, 1);
    double a11 = uniform(0, 1), a12 = uniform(0, 1), a13 = uniform(0, 1);
    double a21 = uniform(0, 1), a22 = uniform(0, 1), a23 = uniform(0, 1);
    double a31 = uniform(0, 1), a32 = uniform(0, 1), a33 = uniform(0, 1);
    double sig = uniform(0, 1);
    int nl1 = 0, nl2 = 1;

    for (long rep = 0; rep < reps; rep++) {
        for (long kx = 1; kx < 3; kx++) {
            // omp: parallel for
            for (long ky = 1; ky < n; ky++) {
                du1[ky] = u1[nl1][ky + 1][kx] - u1[nl1][ky - 1][kx];
                du2[ky] = u2[nl1][ky + 1][kx] - u2[nl1][ky - 1][kx];
                du3[ky] = u3[nl1][ky + 1][kx] - u3[nl1][ky - 1][kx];
                u1[nl2][ky][kx] =
                    u1[nl1][ky][kx] + a11 * du1[ky] + a12 * du2[ky] + a13 * du3[ky] +
                    sig * (u1[nl1][ky][kx + 1] - 2.0 * u1[nl1][ky][kx] + u1[nl1][ky][kx - 1]);
                u2[nl2][ky][kx] =
                    u2[nl1][ky][kx] + a21 * du1[ky] + a22 * du2[ky] + a23 * du3[ky] +
                    sig * (u2[nl1][ky][kx + 1] - 2.0 * u2[nl1][ky][kx] + u2[nl1][ky][kx - 1]);
                u3[nl2][ky][kx] =
                    u3[nl1][ky][kx] + a31 * du1[ky] + a32 * du2[ky] + a33 * du3[ky] +
                    sig * (u3[nl1][ky][kx + 1] - 2.0 * u3[nl1][ky][kx] + u3[nl1][ky][kx - 1]);
            }
        }
        long at = any(n), column = 1 + any(2);
        record(u1[nl2][at][column] + u2[nl2][at][column] + u3[nl2][at][column]);
        u1[nl1][any(n)][1] = uniform(0, 1);
    }
    record_all(u1, count);
    record_all(du1, n);
    record_all(u2, count);
    record_all(du2, n);
    record_all(u3, count);
    record_all(du3, n);
    return report();
}
