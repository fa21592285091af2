/* How the iterations of a plain step may lie on a grid of nodes. Private to this folder. */
#ifndef PARCC_TRANSFORM_GRID_H
#define PARCC_TRANSFORM_GRID_H

#include "Transform/chunk.h"

/* For a finished step, which `host` runs. Finds out which rows stay on their nodes, and gives the
 * step a second dimension if it has one. */
void grid_apply(Chunk *chunk, Stmt *host);

#endif
