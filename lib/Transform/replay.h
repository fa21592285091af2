/* Ordered replay. Private to this folder. */
#ifndef PARCC_TRANSFORM_REPLAY_H
#define PARCC_TRANSFORM_REPLAY_H

#include "Transform/chunk.h"

/* Fills in `split->replay`, starting from the state whose order matters. Returns false if that
 * takes in all of the work, or something that rank 0 cannot do later. */
bool replay_plan(Split *split, const Licence *licence, VarList scalars, ArrayList arrays);
/* Rank 0's part of the work in `stmt`, which is the loop or holds it. */
Expr *replay_work(const Split *split, Stmt *stmt);

/* Replaces the replayed statements by logging. */
void replay_apply(Chunk *chunk);
/* The part of the merge that reads those records, up to `end`; NULL if there are none. */
Stmt *replay_merge(const Chunk *chunk, Expr *end);

#endif
