/* Turns a region's steps and guard into functions of its context. Private to this folder. */
#ifndef PARCC_CODEGEN_OUTLINE_H
#define PARCC_CODEGEN_OUTLINE_H

#include "CodeGen/context.h"
#include "IR/print.h"
#include "Transform/licence.h"

/* A function of the region, before the context is laid out. */
typedef struct Piece {
    const char *name;
    VarList params;
    Stmt *body;
} Piece;

typedef struct StepCode {
    Stmt *stmt; /* in the outline's body */
    const Step *step;
    const char *name;
    bool repeats; /* it is in a loop of the region */
    Piece kernel, footprint, merge, fused, inspector, inspected;
    VarList results; /* the members that its merge assigns */
} StepCode;

typedef struct Outline {
    Printer *printer;
    const Licence *licence;
    const Region *region;
    Table *table;
    Arena *arena;
    const char *name;
    Context context;
    Var *offset;
    bool is_vectorized; /* known once the pieces are printed */
    Piece guard;
    Stmt *body;       /* the code around the steps */
    VarList changing; /* the variables that it assigns */
    VEC(StepCode) steps;
} Outline;

/* Before the context is laid out: builds the pieces, and adds to the context what they need. */
void outline_pieces(Outline *outline);
/* `expr`, fit for rank 0 to evaluate at any point of the region. */
Expr *outline_value(Outline *outline, const Expr *expr);

/* After it. */
void outline_print(Outline *outline);

/* Defines the descriptors of some calls. If they `are_steps`, they stand within a region. */
void outline_print_bulks(Printer *printer, Arena *arena, const char *prefix, BulkList bulks,
                         bool are_steps);

/* The flags that are not NULL, as a C expression. */
const char *outline_flags(Arena *arena, const char *const *flags, size_t count);

#endif
