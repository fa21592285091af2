/* Standard input for a launched program. MPICH's launcher gives up on more than about 64 KiB, so
 * rank 0 opens a path instead. */
#ifndef PARCC_FEED_H
#define PARCC_FEED_H

#include "Support/arena.h"

typedef struct Feed {
    const char *first; /* yields standard input as it arrives */
    const char *again; /* yields at least what was read from `first` */
} Feed;

/* `copy` is a file to record in, or NULL if `again` is not wanted. `first` is NULL on failure. */
Feed feed_start(Arena *arena, const char *copy);

#endif
