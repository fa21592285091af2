/* Privatization on run-time evidence, for a loop whose iterations all touch the same elements of an
 * array, in an order that is not affine:
 *
 *     for each right-hand side:
 *         for each row i:  x[i] = b[i] - sum of value[k] * x[column[k]]
 *
 * The guard rehearses one iteration's addresses, and fails if an element is read and only later
 * written. Private to this folder. */
#ifndef PARCC_TRANSFORM_REHEARSAL_H
#define PARCC_TRANSFORM_REHEARSAL_H

#include "Transform/chunk.h"

/* Whether the loop has conflicting arrays, and none is plainly read before it is written. */
bool rehearsal_is_promising(const Split *split);
/* If that is possible, gives copies to the conflicting arrays, which then conflict no more. */
bool rehearsal_plan(Split *split);
/* Adds the rehearsal to the guard and the setup, and the hulls to the step's footprint. */
void rehearsal_apply(const Chunk *chunk);

#endif
