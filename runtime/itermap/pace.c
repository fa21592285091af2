/* A speed moves by a fixed fraction, so it tracks the median, which a preempted step does not
 * disturb. A weight follows only once they are well apart, since changing it moves data between
 * caches. */
#include "itermap/pace.h"

#include "itermap/support.h"

enum {
    PACE_TELLING_NS = 10000, /* a shorter stint is ignored */
    PACE_LONG_NS = 1000000,  /* a longer one moves the speed further */
    PACE_WIDEST = 16         /* ratio of two speeds */
};

PARCC_SHARED int parcc_pace_follow(int *speed, int weight, struct parcc_stint guest,
                                   struct parcc_stint host)
{
    double seen, most = host.nanoseconds < PACE_LONG_NS ? 1.02 : 1.1;
    if (!guest.units || !host.units ||
        PARCC_MIN(guest.nanoseconds, host.nanoseconds) < PACE_TELLING_NS)
        return weight;
    seen = PARCC_PACE_EVEN * (double)guest.units / (double)host.units * (double)host.nanoseconds /
           (double)guest.nanoseconds;
    seen = PARCC_MAX(PARCC_MIN(seen, *speed * most), *speed / most);
    *speed = (int)PARCC_MAX(PARCC_MIN(seen, PARCC_PACE_EVEN * PACE_WIDEST),
                            (double)PARCC_PACE_EVEN / PACE_WIDEST);
    if (abs(*speed - PARCC_PACE_EVEN) < PARCC_PACE_EVEN / 16)
        return PARCC_PACE_EVEN;
    return abs(*speed - weight) > weight / (weight == PARCC_PACE_EVEN ? 6 : 16) ? *speed : weight;
}
