/* Arrays of which each iteration touches a range of its own, by subscripts that are not affine: a
 * row of a sparse or packed matrix, a block, or one of a batch of FFTs. Private to this folder. */
#ifndef PARCC_TRANSFORM_RANGES_H
#define PARCC_TRANSFORM_RANGES_H

#include "Transform/split.h"

/* Whether the ranges can be measured much faster than the loop runs. */
bool ranges_are_measurable(const Split *split, ArrayList arrays);

/* Makes the guard measure the ranges of `split->measured`, and fail if two overlap. Must come
 * before anything that changes the nest. */
void ranges_apply(const Split *split, Region *region);

#endif
