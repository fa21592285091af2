// Livermore kernel 9: integrate predictors.
// small: 101 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 40000), reps = repetitions(argc, argv, 17000);
    double(*px)[25] = doubles(n * 25, 0, 1);
    double dm22 = uniform(0, 1), dm23 = uniform(0, 1), dm24 = uniform(0, 1), dm25 = uniform(0, 1);
    double dm26 = uniform(0, 1), dm27 = uniform(0, 1), dm28 = uniform(0, 1), c0 = uniform(0, 1);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long i = 0; i < n; i++)
            px[i][0] = dm28 * px[i][12] + dm27 * px[i][11] + dm26 * px[i][10] + dm25 * px[i][9] +
                       dm24 * px[i][8] + dm23 * px[i][7] + dm22 * px[i][6] +
                       c0 * (px[i][4] + px[i][5]) + px[i][2];
        record(px[any(n)][0]);
        px[any(n)][2] = uniform(0, 1);
    }
    record_all(px, n * 25);
    return report();
}
