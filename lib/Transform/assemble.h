/* Makes a region of a nest. */
#ifndef PARCC_TRANSFORM_ASSEMBLE_H
#define PARCC_TRANSFORM_ASSEMBLE_H

#include "Transform/schedule.h"
#include "Transform/split.h"

/* Whether rank 0 can run the rest of the nest around these loops. None may contain another. */
bool assemble_is_possible(const Table *table, SplitList splits);

/* Changes the nest. */
Region *assemble_splits(Table *table, SplitList splits);

/* Whether the original loop might call a function with a region that regroups a floating sum, which
 * a region for the whole nest adds in order. The choice between the two must then not rest on
 * timing. */
bool assemble_hides_regrouping(const Table *table, const Licence *licence);

Region *assemble_schedule(Table *table, Schedule schedule);

#endif
