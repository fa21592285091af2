/* Reads through pointers that no analysis can trace, as in a list or a tree. The kernel checks that
 * each is of memory that the region never writes, and gives up if not (speculate.h). Private to
 * this folder. */
#ifndef PARCC_TRANSFORM_CHASE_H
#define PARCC_TRANSFORM_CHASE_H

#include "Transform/chunk.h"

bool chase_is_possible(const Split *split);
void chase_apply(const Chunk *chunk);
/* Appends to the prologue the code that keeps such reads out of some bytes. */
void chase_exclude(const Chunk *chunk, Expr *start, Var *bytes);

#endif
