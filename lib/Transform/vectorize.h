/* Runs the iterations of independent loops side by side in vector lanes. Each lane keeps the order
 * of its own operations, so results stay bit-identical. */
#ifndef PARCC_TRANSFORM_VECTORIZE_H
#define PARCC_TRANSFORM_VECTORIZE_H

#include "IR/ir.h"
#include "Transform/licence.h"

typedef struct Isa {
    int register_bytes, registers;
    bool has_mask_registers;
} Isa;

/* A copy of a kernel's body with the same effect, made easier for any instruction set: invariant
 * memory is kept in scalars, and boundary cases are split from the interior of loops. */
Stmt *vectorize_prepare(Arena *arena, const Stmt *body, const Licence *licence);

typedef struct Vectorized {
    Stmt *body;
    int loops;        /* how many were vectorized */
    bool leaves_some; /* a loop remains that the C compiler may well vectorize */
} Vectorized;

/* Rewrites a copy of a prepared body; without an `isa`, only to unroll short loops. The result uses
 * the macros in `vectorize_macros`. */
Vectorized vectorize(Arena *arena, const Stmt *body, const Isa *isa, const Licence *licence);

extern const char vectorize_macros[];

#endif
