/* A site digests its terms before their sum reaches it, so it needs a forecast. In a time loop the
 * last call gives one. A wrong forecast costs only time. */
#ifndef PARCC_ITERMAP_SUM_H
#define PARCC_ITERMAP_SUM_H

#include "itermap/table.h"

/* The values of a sum before and after some units. Zeros if they are not known. */
struct parcc_course {
    double from, to;
};

/* Says that the kernel is about to run a chunk of the units that the course is for. */
void parcc_sum_foresee(struct parcc_course course, struct parcc_run units, struct parcc_run chunk);
/* The course of the calls of parcc_sum since this was last asked. */
struct parcc_course parcc_sum_course(void);

#endif
