/* Prints regions and drivers as C.
 *
 * Requires a region whose table is still alive. Guarantees code that calls only the runtime, libm
 * and memory functions, and a site that runs the original loop whenever the region declines. */
#ifndef PARCC_CODEGEN_EMIT_H
#define PARCC_CODEGEN_EMIT_H

#include "CodeGen/splice.h"
#include "Partition/region.h"
#include "Transform/licence.h"

typedef struct Emitter Emitter;

Emitter *emit_begin(Arena *arena, const Unit *unit, const Licence *licence);
/* Returns false, having printed nothing, on an isl error. */
bool emit_region(Emitter *emitter, const Region *region);
/* Gives a source loop a driver, if the regions so far would gain from one. A region of its own is
 * tried first. `leaders` is the set of functions that may run a region. */
bool emit_driver(Emitter *emitter, Arena *arena, const Stmt *loop, GHashTable *leaders);
/* Frees the emitter. */
Generated emit_finish(Emitter *emitter);

#endif
