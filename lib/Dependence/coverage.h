/* Whether each iteration of a loop writes the elements of an array before it reads them. */
#ifndef PARCC_DEPENDENCE_COVERAGE_H
#define PARCC_DEPENDENCE_COVERAGE_H

#include "Dependence/table.h"

typedef enum Coverage {
    COVERAGE_NONE,     /* an iteration may read what was there before it */
    COVERAGE_READS,    /* it cannot, so it may as well work on a copy of its own */
    COVERAGE_COMPLETE, /* and it overwrites all that any iteration writes: the last one decides */
} Coverage;

Coverage coverage_of(Table *table, const Loop *loop, const Array *array);

#endif
