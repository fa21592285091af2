/* Lets the runtime skip a footprint that it has evaluated before. Private to this folder. */
#ifndef PARCC_CODEGEN_KEY_H
#define PARCC_CODEGEN_KEY_H

#include "IR/ir.h"

/* Returns `body`, preceded by calls that tell `sink` which values it takes from `inputs`. Those
 * must be integers and pointers. `changing` lists what the region assigns between its steps. */
Stmt *key_prefix(Arena *arena, Stmt *body, VarList inputs, VarList changing, Var *sink);

#endif
