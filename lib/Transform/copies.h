/* Arrays of which each iteration or chunk gets a copy. Private to this folder. */
#ifndef PARCC_TRANSFORM_COPIES_H
#define PARCC_TRANSFORM_COPIES_H

#include "Transform/chunk.h"

/* The variable through which the loop reaches `array` and nothing else, so that redirecting the
 * variable redirects the array; NULL if there is none. */
Var *copies_variable(const Split *split, const Array *array);

/* The operation, if the loop uses `array` only in updates `a[e] = a[e] op x` for which zero is
 * neutral; otherwise OP_NONE. */
Op copies_update_op(const Split *split, const Array *array, const Type **element);

/* Sets `copy->kind` if the array can be private. The user may have `asserted` that it can. */
bool copies_plan_private(const Split *split, bool asserted, Copy *copy);

void copies_apply(Chunk *chunk);

#endif
