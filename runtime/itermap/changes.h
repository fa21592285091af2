/* Brings back writes that were made to a copy of rank 0's memory. A box may cover bytes that other
 * ranks, other threads or the runtime itself are changing, so a twin of the copy is taken first,
 * and only the bytes that come to differ from it are written back. */
#ifndef PARCC_ITERMAP_CHANGES_H
#define PARCC_ITERMAP_CHANGES_H

#include "itermap/support.h"

/* Appends to `changes` how `copy` differs from `twin`. Both stand for rank 0's bytes `range`. */
void parcc_changes_find(struct parcc_buffer *changes, struct parcc_range range, const char *twin,
                        const char *copy);
/* On rank 0. */
void parcc_changes_apply(const char *changes, const char *end);

/* A changed byte of the next few, which are then passed over. */
uintptr_t parcc_changes_next(const char **changes);

#endif
