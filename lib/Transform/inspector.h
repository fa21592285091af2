/* Run-time inspection of indirect subscripts. Private to this folder. */
#ifndef PARCC_TRANSFORM_INSPECTOR_H
#define PARCC_TRANSFORM_INSPECTOR_H

#include "Transform/chunk.h"

/* Whether the addresses at which the loop touches `arrays` can be found without running it. */
bool inspector_is_possible(const Split *split, ArrayList arrays);

/* Gives the step its inspector. The chunk's loop must still be as the user wrote it. */
void inspector_apply(Chunk *chunk);

#endif
