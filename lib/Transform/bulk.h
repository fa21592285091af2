/* Lets each node do its own part of a long memcpy or memset. Private to this folder. */
#ifndef PARCC_TRANSFORM_BULK_H
#define PARCC_TRANSFORM_BULK_H

#include "Partition/region.h"

/* What does the work of `call`. Adds to `bulks`, with `location` if the call has none. */
Expr *bulk_call(Arena *arena, BulkList *bulks, const Expr *call, bool copies, Location location);
/* What replaces `stmt`, between the region's steps; NULL unless it is such a call, and can be
 * shared. */
Stmt *bulk_step(Region *region, const Stmt *stmt);

#endif
