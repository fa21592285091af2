/* Makes a driver (Frontend/normal.h) keep the rules of a stay (runtime/itermap/abi.h). */
#ifndef PARCC_TRANSFORM_ANNOUNCE_H
#define PARCC_TRANSFORM_ANNOUNCE_H

#include "Frontend/normal.h"

/* A call of parcc_copy or parcc_fill, whose site CodeGen must define. */
typedef struct Bulk {
    const char *name;
    Location location;
} Bulk;

typedef VEC(Bulk) BulkList;

/* Changes the nest, so that it announces each access that it makes while data is away. The names
 * of bulk sites start with `prefix`. */
BulkList announce_accesses(Arena *arena, Nest *nest, const char *prefix);

#endif
