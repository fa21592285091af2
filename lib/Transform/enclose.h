/* A region around a sequential loop has one guard for all its iterations, and leaves data on the
 * ranks that use it from one step to the next. */
#ifndef PARCC_TRANSFORM_ENCLOSE_H
#define PARCC_TRANSFORM_ENCLOSE_H

#include "Transform/split.h"

/* `verdicts` maps each SourceLoop to what became of it alone. Returns NULL unless the loops inside
 * `loop`, those of callees included, split here as they did there. Otherwise changes the nest. */
Region *enclose_loop(Table *table, Loop *loop, const Licence *licence, GHashTable *verdicts);

#endif
