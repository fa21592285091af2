/* Copy-in for a private array. Private to this folder. */
#ifndef PARCC_TRANSFORM_BOUNDARY_H
#define PARCC_TRANSFORM_BOUNDARY_H

#include "Transform/chunk.h"

/* Code for the kernel that copies the boundary (Dependence/coverage.h) from the program's array to
 * `memory`, which stands for its `extent`. Adds those reads to the step, and their cost to the
 * region. If the copy was rehearsed, all of the extent is copied. */
Stmt *boundary_copy_in(const Chunk *chunk, const Copy *copy, Extent extent, Var *memory);

#endif
