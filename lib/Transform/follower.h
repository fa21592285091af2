/* Lets a step's footprint follow indirect subscripts. Private to this folder. */
#ifndef PARCC_TRANSFORM_FOLLOWER_H
#define PARCC_TRANSFORM_FOLLOWER_H

#include "Transform/chunk.h"

/* Sets the step's `follower`, if there is something to follow. The chunk's loop must be as it was
 * written. */
void follower_apply(Chunk *chunk);

#endif
