/* Matches the types of one unit with those of another. Private to this folder. */
#ifndef PARCC_FRONTEND_TYPEMAP_H
#define PARCC_FRONTEND_TYPEMAP_H

#include "IR/build.h"

/* Gives the records of other units the identity of this unit's records of the same shape. */
typedef struct TypeMap {
    Arena *arena;
    GHashTable *copies;  /* a record -> this unit's */
    GHashTable *by_name; /* a record's name -> list of this unit's records */
} TypeMap;

TypeMap type_map_new(Arena *arena);
void type_map_clear(TypeMap *map);
void type_map_adopt(TypeMap *map, const Type *own);
const Type *type_map(TypeMap *map, const Type *foreign);

#endif
