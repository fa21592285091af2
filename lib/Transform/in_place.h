/* Lets the guard accept `add(x, x, y)`: an operand that is exactly the result. */
#ifndef PARCC_TRANSFORM_IN_PLACE_H
#define PARCC_TRANSFORM_IN_PLACE_H

#include "Transform/split.h"

/* Sets `result` on each array that may coincide with the one that the split loop writes. */
void in_place_allow(const Split *split);

#endif
