// Livermore kernel 10: difference predictors.
// small: 101 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 20000), reps = repetitions(argc, argv, 29000);
    double(*px)[25] = doubles(n * 25, 0, 1), (*cx)[25] = doubles(n * 25, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long i = 0; i < n; i++) {
            double ar = cx[i][4];
            double br = ar - px[i][4];
            px[i][4] = ar;
            double cr = br - px[i][5];
            px[i][5] = br;
            ar = cr - px[i][6];
            px[i][6] = cr;
            br = ar - px[i][7];
            px[i][7] = ar;
            cr = br - px[i][8];
            px[i][8] = br;
            ar = cr - px[i][9];
            px[i][9] = cr;
            br = ar - px[i][10];
            px[i][10] = ar;
            cr = br - px[i][11];
            px[i][11] = br;
            px[i][13] = cr - px[i][12];
            px[i][12] = cr;
        }
        record(px[any(n)][4 + any(10)]);
        cx[any(n)][4] = uniform(0, 1);
    }
    record_all(px, n * 25);
    return report();
}
