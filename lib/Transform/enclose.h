/* A region around a sequential loop has one guard for all its iterations, and leaves data on the
 * ranks that use it from one step to the next. Where there can be none, or its guard fails, a
 * driver (Frontend/normal.h) does the latter, at the price of a guard for each inner loop. */
#ifndef PARCC_TRANSFORM_ENCLOSE_H
#define PARCC_TRANSFORM_ENCLOSE_H

#include "Transform/split.h"

typedef struct Enclosing {
    const Licence *licence;
    GHashTable *verdicts; /* maps each SourceLoop to what became of it alone */
    bool regroups;        /* some of those regroup floating-point operations */
} Enclosing;

/* Whether each iteration copies or clears an array that had better stay on its nodes. */
bool enclose_moves_much(const Table *table);

/* Returns NULL unless the loops inside the nest's own, those of callees included, split here as
 * they did alone. May change the nest. The region may have a new table, to be freed. */
Region *enclose_nest(Table *table, Enclosing enclosing);

#endif
