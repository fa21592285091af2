/* Prints regions as C.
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
/* Regions must come in the order of their sites. Returns false, having printed nothing, on an isl
 * error. */
bool emit_region(Emitter *emitter, const Region *region);
/* Frees the emitter. */
Generated emit_finish(Emitter *emitter);

#endif
