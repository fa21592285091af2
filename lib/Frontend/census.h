/* Counts the places that may see what an array, or the memory behind a pointer, holds. If all of
 * them are in one loop, the memory is that loop's scratch. */
#ifndef PARCC_FRONTEND_CENSUS_H
#define PARCC_FRONTEND_CENSUS_H

#include "Frontend/frontend.h"

/* Adds the unit's functions to the `observers` of each Var and the `callers` of each Function. */
void census_take(const Unit *unit);
/* Those of `candidates` that only `loop`, and functions that it alone calls, observe. */
VarList census_confined(Arena *arena, const Stmt *loop, const VarList *candidates);

#endif
