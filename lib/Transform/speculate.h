/* Splits a loop on assumptions that only running it can confirm: that it takes no error exit, that
 * unknown subscripts stay in their windows (Dependence/window.h), and that it writes nothing that
 * it reads by chasing pointers (chase.h). The kernel checks these. If any chunk fails, the runtime
 * puts back what the region wrote, and the original loop runs. */
#ifndef PARCC_TRANSFORM_SPECULATE_H
#define PARCC_TRANSFORM_SPECULATE_H

#include "Transform/chunk.h"

/* `split` is what split_plan left for the nest's own loop, whether it succeeded or not. Replaces it
 * and returns true if speculation is needed and possible. */
bool speculate_plan(Split *split, const Licence *licence);

/* Adds the checks to the kernel, once replayed statements have left it. */
void speculate_apply(Chunk *chunk);

#endif
