/* The state that the parts of x86_lower share. */
#ifndef PARCC_TRANSFORM_VECTORIZE_X86_H
#define PARCC_TRANSFORM_VECTORIZE_X86_H

#include "Transform/vectorize/gang.h"

enum { LANES_LIMIT = 16 };

typedef struct Lowering {
    Arena *arena;
    const Isa *isa;
    GHashTable *registers; /* Var -> array of Var */
    Stmt *out;
} Lowering;

/* Some lanes of a wide vector: no more than fit a register. */
typedef struct Slice {
    int64_t first, count;
} Slice;

/* x86.c: one register's worth of a wide expression. */
Expr *x86_lower_slice(Lowering *l, const Expr *wide, Slice slice);

/* x86_memory.c: likewise for calls of wide_load and wide_store. */
Expr *x86_load(Lowering *l, const Expr *call, const Type *type, Slice slice);
void x86_store(Lowering *l, const Expr *call, Slice slice);

/* x86_emit.c. Operands fit a register. */

Expr *x86_declared(Lowering *l, Var *var, Expr *value);
/* `value` if it is a variable, or else a new one that holds it. */
Expr *x86_named(Lowering *l, Expr *value);
/* Emits `macro("op", result, a, b)`, where b may be NULL, and returns the result. */
Expr *x86_instruction(Lowering *l, const char *macro, const char *op, Expr *result, Expr *a,
                      Expr *b);
/* Likewise into a new variable. */
Expr *x86_compute(Lowering *l, const char *macro, const char *op, const Type *type, Expr *a,
                  Expr *b);
/* How mnemonics name an integer of this size, and a floating type. */
char x86_letter(const Type *element);
const char *x86_suffixed(Lowering *l, const char *stem, const Type *element);
/* Lanes picks[0], picks[1]... of `a` followed by `b`. */
Expr *x86_shuffle(Lowering *l, Expr *a, Expr *b, const int64_t *picks, int64_t count);
Expr *x86_converted(Lowering *l, const Type *type, Expr *vector);
/* A bit for each lane of a mask. */
Expr *x86_signs(Lowering *l, Expr *mask);

#endif
