/* Makes a kernel work on a mirror of rank 0's memory, which lies `offset` bytes from the original.
 * Pointers in variables are the mirror's; those in memory, or cast to integers, are rank 0's. */
#ifndef PARCC_CODEGEN_MIRROR_H
#define PARCC_CODEGEN_MIRROR_H

#include "IR/ir.h"

/* Translates each pointer that `body` loads, from its context too, or stores. */
void mirror_translate(Arena *arena, Stmt *body, Var *offset);

#endif
