/* The backward slice of a loop that computes the addresses of some of its accesses, and nothing
 * else. Private to this folder. */
#ifndef PARCC_TRANSFORM_SLICE_H
#define PARCC_TRANSFORM_SLICE_H

#include "Transform/chunk.h"

typedef struct Slice Slice;
struct Slice {
    const Split *split;
    Arena *arena;
    ArrayList arrays;
    bool reads_only; /* writes to them are not reported */
    /* Appends to `block` what the slice does with the address of an access to one of `arrays`. */
    void (*report)(Slice *slice, Stmt *block, const Access *access, Expr *address);
    /* May be NULL. Gets each sliced loop before it is appended to `block`. */
    void (*visit_loop)(Slice *slice, Stmt *block, const Stmt *original, Stmt *copy);

    VarList needed;
    ExprList evaluated; /* the loop's expressions that the slice has copies of */
    bool moves;         /* the addresses depend on the iteration */
};

/* A sliced copy of `block`, which holds the loop. */
Stmt *slice_of(Slice *slice, Stmt *block);
/* The same for the chunk's loop, which comes last in the result, and for what starts it. */
Stmt *slice_of_chunk(Slice *slice, const Chunk *chunk);
bool slice_evaluates(const Slice *slice, const Access *access);

/* Whether the slice gives the addresses that the loop would touch: it reads no memory that the nest
 * writes, and each access of the loop to `arrays` is one that it can report. */
bool slice_is_faithful(const Slice *slice);

#endif
