/* Ordered replay. Private to this folder. */
#ifndef PARCC_TRANSFORM_REPLAY_H
#define PARCC_TRANSFORM_REPLAY_H

#include "Transform/chunk.h"

/* The work of logging one statement's operands and reading them back. */
enum { REPLAY_TOLL = 3 };

/* Fills in `split->replay`, starting from the state whose order matters. Returns false if that
 * takes in all of the work, or something that rank 0 cannot do later. */
bool replay_plan(Split *split, const Licence *licence, VarList scalars, ArrayList arrays);
Expr *replay_work(const Split *split);
bool replay_sets_errno(Arena *arena, Stmt *stmt);

/* Replaces the replayed statements by logging. Returns the block that replays one record, or NULL.
 */
Stmt *replay_apply(Chunk *chunk);

#endif
