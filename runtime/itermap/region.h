/* The region that rank 0 is in. One thread at a time holds the runtime, and everything else that
 * reaches a region meanwhile runs the original loop. */
#ifndef PARCC_ITERMAP_REGION_H
#define PARCC_ITERMAP_REGION_H

#include "itermap/profile.h"
#include "itermap/spread.h"

struct parcc_visit {
    struct parcc_demand demand;
    enum parcc_reach reach;
    struct parcc_spread spread;
    long busy, merging; /* time that all ranks spent in the steps that were timed */
    bool abandoned;     /* by a speculative kernel */
    bool unsettled;     /* some step was short of a rank, or on trial */
    double timed_work;  /* of those steps */
    long excused;       /* time that later calls may not need again */
    struct parcc_profile_entry *charged; /* pays for data that rank 0 fetches back; may be null */
};

extern struct parcc_visit parcc_visit;

/* Takes the runtime, so that no region is entered until it is opened again. False if it is held. */
bool parcc_region_close(void);
void parcc_region_open(void);

/* Brings back what `access` names, or everything if that is null. */
void parcc_region_fetch(const struct parcc_access *access);

#endif
