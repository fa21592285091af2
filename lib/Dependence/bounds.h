/* Turns isl constraints on symbols back into IR, in long arithmetic. */
#ifndef PARCC_DEPENDENCE_BOUNDS_H
#define PARCC_DEPENDENCE_BOUNDS_H

#include "Dependence/table.h"

#include <isl/aff.h>

/* NULL if `affine`, a function of the parameters, involves a division. */
Expr *bounds_affine(Table *table, __isl_keep isl_aff *affine);
/* Any function of the parameters, rounded down. */
Expr *bounds_floor(Table *table, __isl_take isl_aff *quotient);

/* Holds wherever the parameters are in `set`, and elsewhere only if it has existential variables.
 */
Expr *bounds_condition(Table *table, __isl_keep isl_set *set);

typedef struct Range {
    Expr *first, *last; /* inclusive; NULL where there is no bound */
} Range;

/* A box around a set. */
typedef struct Box {
    VEC(Range) ranges;
    Expr *condition; /* without which the set is empty, though the ranges may not be */
    bool bounded;
    bool full; /* the box holds nothing else; only found out on request */
} Box;

Box bounds_box(Table *table, __isl_keep isl_basic_set *set, bool check_full);
/* The first and the last byte, from the base of `array`, of the elements within `ranges`. */
Range bounds_bytes(Arena *arena, const Array *array, const Range *ranges);
/* Dropping the divisions of a set can leave a bound too far out, so that the rows of a blocked or
 * strided access seem to overlap. Cuts `box` to the exact bounds of `set`, which takes longer. */
void bounds_tighten(Table *table, Box *box, __isl_keep isl_set *set);

#endif
