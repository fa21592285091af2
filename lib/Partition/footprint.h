/* Code that tells the runtime which memory a region or a step touches (runtime/itermap/abi.h). */
#ifndef PARCC_PARTITION_FOOTPRINT_H
#define PARCC_PARTITION_FOOTPRINT_H

#include "Partition/step.h"

/* The guard: all that the nest may touch, and every assumption that the table made. `sink` is the
 * runtime's footprint, and `measure` is as in Region. The addresses of scalars are taken as they
 * are, by EXPR_ADDRESS. */
Stmt *footprint_of_nest(Table *table, Stmt *measure, Var *sink);

/* What iterations [step->first, step->end) touch; or just what the step's inspector reads. */
Stmt *footprint_of_step(Table *table, const Step *step, bool inspected, Var *sink);

/* Whether that reads no memory that the region writes. */
bool footprint_is_repeatable(const Step *step);

/* The bytes from `array->base + start` that hold all of the array that the nest touches. */
typedef struct Extent {
    Var *start, *bytes;
} Extent;

bool footprint_has_extent(Table *table, const Array *array);
/* Appends the code that computes the extent to `block`. */
Extent footprint_extent(Table *table, const Array *array, Stmt *block);

#endif
