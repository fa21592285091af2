/* A private copy of a matrix that is reached through a table of row pointers. It has a table of its
 * own, which the loop uses in place of the program's. Private to this folder. */
#ifndef PARCC_TRANSFORM_ROWS_H
#define PARCC_TRANSFORM_ROWS_H

#include "Transform/chunk.h"

bool rows_can_copy(const Split *split, const Copy *copy);
/* Appends to the prologue the code that allocates `memory`, and puts in it the `table` extent of
 * the pointers and then the rows, with their boundary. */
void rows_allocate(const Chunk *chunk, const Copy *copy, Extent table, Var *memory);

#endif
