// Livermore kernel 21: matrix product.
// small: 101 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 20000), reps = repetitions(argc, argv, 1000);
    double(*px)[25] = doubles(n * 25, 0, 1), (*cx)[25] = doubles(n * 25, 0, 1);
    double(*vy)[25] = doubles(25 * 25, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        for (long k = 0; k < 25; k++)
            for (long i = 0; i < 25; i++)
                // omp: parallel for
                for (long j = 0; j < n; j++)
                    px[j][i] += vy[k][i] * cx[j][k];
        record(px[any(n)][any(25)]);
        cx[any(n)][any(25)] = uniform(0, 1);
    }
    record_all(px, n * 25);
    return report();
}
