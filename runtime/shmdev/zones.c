/* Grows the hulls, without a lock. */
#include "shmdev/zones.h"

PARCC_SHARED struct parcc_zones parcc_zones;

/* An edge of 0 has not been set. */
static void zones_move_edge(uintptr_t *edge, uintptr_t to, bool upwards)
{
    uintptr_t old = __atomic_load_n(edge, __ATOMIC_RELAXED);
    while ((!old || (upwards ? old < to : to < old)) &&
           !__atomic_compare_exchange_n(edge, &old, to, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

PARCC_SHARED void parcc_zone_widen(int zone, struct parcc_range range)
{
    zones_move_edge(&parcc_zones.hulls[zone].begin, range.begin, false);
    zones_move_edge(&parcc_zones.hulls[zone].end, range.end, true);
}
