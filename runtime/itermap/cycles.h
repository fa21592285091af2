/* Block-cyclic mappings. Sites cannot steal from each other, so uneven iterations are dealt to them
 * in cycles. So are sliding ones, whose mapping must also last, so that each row stays put. */
#ifndef PARCC_ITERMAP_CYCLES_H
#define PARCC_ITERMAP_CYCLES_H

#include "itermap/cost.h"

enum { PARCC_COLUMN_CYCLES = 4 }; /* at most, in the second dimension */

/* What a sliding step keeps. Zeroed at first. */
struct parcc_cycles {
    long epoch;
    long period;        /* of its iterations */
    int columns;        /* of its process grid, or 0 until that is chosen */
    long column_period; /* of its second dimension */
    bool whole_rows;    /* as in parcc_latitude */
};

long parcc_cycles_uneven(long iterations, struct parcc_team team);
/* Returns the step's period. `latest` is the last that its region's call has used, or 0. */
long parcc_cycles_sliding(struct parcc_cycles *cycles, long *latest, long iterations,
                          struct parcc_team team);

#endif
