/* Where rank 0 has memory, roughly. Workers fence off the rest of their mirrors, so that a wild
 * access faults there as it would on rank 0. */
#ifndef PARCC_SHMDEV_ZONES_H
#define PARCC_SHMDEV_ZONES_H

#include "shmdev/os.h"

/* In order of address. Wide gaps lie between them. */
enum { PARCC_ZONE_IMAGE, PARCC_ZONE_HEAP, PARCC_ZONE_MAPPED, PARCC_ZONE_STACK, PARCC_ZONES };

/* Plain bytes. Each hull only grows, and ends at 0 while it is empty. */
struct parcc_zones {
    struct parcc_range hulls[PARCC_ZONES];
};

/* Holds every mapping that parcc_memory_mapping has reported. A worker has a copy of rank 0's. */
extern struct parcc_zones parcc_zones;

/* On any thread. */
void parcc_zone_widen(int zone, struct parcc_range range);

#endif
