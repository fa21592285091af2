// Livermore kernel 16: Monte Carlo search for the zone that holds a point.
// small: 75 3
#include "livermore.h"

#define ZONES 3
#define SQUARE(x) ((x) * (x))

/* Each zone lists n pairs of a side and a surface: a plane below n, a quadric above. The point is
 * on the wrong side of the last surface of every zone but the last. */
static long *make_zones(long n, const double *plan)
{
    long *zone = zeros(2 * n * ZONES + 1, sizeof *zone);
    zone[0] = ZONES;
    for (long i = 1; i <= n * ZONES; i++) {
        long surface = (long)uniform(1, 2 * n);
        surface += surface == n;
        long side = surface < n && plan[surface - 1] > 0 ? 1 : -1;
        zone[2 * i - 1] = i % n == 0 && i < n * ZONES ? -side : side;
        zone[2 * i] = surface;
    }
    return zone;
}

int main(int argc, char **argv)
{
    long n = size(argc, argv, 110000), reps = repetitions(argc, argv, 580);
    double *plan = doubles(n, 1, 2), *d = doubles(2 * n, 0, 0.1);
    for (long j = 0; j < n; j += 2)
        plan[j] = -plan[j];
    long *zone = make_zones(n, plan);
    long ii = n / 3, lb = ii + ii, k2 = 0, k3 = 0;

    for (long rep = 0; rep < reps; rep++) {
        double r = uniform(0.5, 1), s = uniform(0.5, 1), t = uniform(0.5, 1);
        long i1 = 1, m = 1, j2;
    next_zone:
        j2 = (n + n) * (m - 1) + 1;
        for (long k = 1; k <= n; k++) {
            k2++;
            long j4 = j2 + k + k, j5 = zone[j4 - 1];
            double side;
            if (j5 < n) {
                side = plan[j5 - 1] - (j5 + lb < n ? t : j5 + ii < n ? s : r);
            } else if (j5 == n) {
                break;
            } else {
                k3++;
                side = d[j5 - 1] - (d[j5 - 2] * SQUARE(t - d[j5 - 3]) + SQUARE(s - d[j5 - 4]) +
                                    SQUARE(r - d[j5 - 5]));
            }
            if (side == 0 || zone[j4 - 2] == 0)
                break;
            if ((side < 0) == (zone[j4 - 2] < 0))
                continue;
            m = m < zone[0] ? m + 1 : 1;
            if (m != i1)
                goto next_zone;
            break;
        }
        record(m + k2 + k3);
    }

    return report();
}
