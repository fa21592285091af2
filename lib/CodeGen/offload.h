/* The library calls that runtime/scalapack can spread over all ranks. */
#ifndef PARCC_CODEGEN_OFFLOAD_H
#define PARCC_CODEGEN_OFFLOAD_H

#include "Frontend/frontend.h"

typedef struct LibraryCall {
    const char *name;
    Location location;
} LibraryCall;

typedef VEC(LibraryCall) LibraryCallList;

LibraryCallList offload_find_calls(Arena *arena, const Unit *unit);

#endif
