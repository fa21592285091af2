// Livermore kernel 19: general linear recurrence equations, forward and backward.
// small: 101 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 350000), reps = repetitions(argc, argv, 1000);
    double *b5 = doubles(n, 0, 1), *sa = doubles(n, 0, 1), *sb = doubles(n, 0, 1);
    double stb5 = uniform(0, 1);

    for (long rep = 0; rep < reps; rep++) {
        for (long k = 0; k < n; k++) {
            b5[k] = sa[k] + stb5 * sb[k];
            stb5 = b5[k] - stb5;
        }
        for (long i = 1; i <= n; i++) {
            long k = n - i;
            b5[k] = sa[k] + stb5 * sb[k];
            stb5 = b5[k] - stb5;
        }
        record(b5[any(n)]);
        sa[any(n)] = uniform(0, 1);
    }
    record_all(b5, n);
    return report();
}
