/* Makes a driver (Frontend/normal.h) keep the rules of a stay (runtime/itermap/abi.h). */
#ifndef PARCC_TRANSFORM_ANNOUNCE_H
#define PARCC_TRANSFORM_ANNOUNCE_H

#include "Partition/region.h"

/* Changes the nest, so that it announces each access that it makes while data is away. */
BulkList announce_accesses(Arena *arena, Nest *nest);

#endif
