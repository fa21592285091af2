/* A step's kernel and merge while they are being built. Private to this folder. */
#ifndef PARCC_TRANSFORM_CHUNK_H
#define PARCC_TRANSFORM_CHUNK_H

#include "Transform/split.h"

typedef struct Chunk {
    const Split *split;
    Region *region;
    Arena *arena;
    Step *step;
    Stmt *loop;                /* over the chunk's iterations */
    Stmt *prologue, *epilogue; /* around it */
    Stmt *results;             /* the part of the merge that reads what the epilogue logged... */
    Expr *result_bytes;        /* ...and how much that is */
    Var *cursor;               /* where the merge reads */
    int64_t slot;              /* the bytes in the log are multiples of this */
    Stmt *record;              /* replays one record, unless they are all terms of a sum */
} Chunk;

/* Puts `first` at the top of the body of `loop`. */
void chunk_prepend(Arena *arena, Stmt *loop, Stmt *first);
/* For the kernel or the footprint: whether the chunk has the step's last iteration. */
Expr *chunk_is_last(const Chunk *chunk);
/* Where `extent` starts in the program's own array. */
Expr *chunk_address(Arena *arena, const Array *array, Extent extent);
int64_t chunk_slot_size(Arena *arena, Stmt *loop);

/* Appends to `writer` code that logs `value`, and to `reader` code that reads it. Returns the
 * variable that then holds it. */
Var *chunk_send(Chunk *chunk, Stmt *writer, Stmt *reader, Expr *value, const char *name);
/* The same from the epilogue to the results. */
Var *chunk_send_result(Chunk *chunk, Expr *value, const char *name);
/* Likewise for memory. Returns the variable that points to it. */
Var *chunk_send_bytes(Chunk *chunk, Expr *pointer, const Var *bytes);

/* Reductions, extrema and last values. */
void results_apply(Chunk *chunk);
/* `update` with signed arithmetic made unsigned, as a partial sum may overflow where no real
 * running total does. */
void results_make_wrapping(Arena *arena, Stmt *update);

#endif
