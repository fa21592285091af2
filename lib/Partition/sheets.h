/* Cuts a step's set of elements where one box around it would hold far too many rows. */
#ifndef PARCC_PARTITION_SHEETS_H
#define PARCC_PARTITION_SHEETS_H

#include "Partition/step.h"

/* Sets whose union is `elements`, which are those of `array` that a chunk touches. */
__isl_give isl_set_list *sheets_of(Table *table, const Step *step, const Array *array,
                                   __isl_take isl_set *elements);

#endif
