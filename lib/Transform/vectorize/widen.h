/* The state that widening statements and widening expressions share. */
#ifndef PARCC_TRANSFORM_VECTORIZE_WIDEN_H
#define PARCC_TRANSFORM_VECTORIZE_WIDEN_H

#include "Transform/vectorize/gang.h"

/* What stands for a variable that varies. A _Bool is kept as a mask. */
typedef struct Widened {
    Stmt *decl;
    const Var *mask; /* under which it was declared */
} Widened;

typedef struct Widener {
    Gang *gang;
    Arena *arena;
    int64_t lanes;
    GHashTable *widened; /* Var -> Widened */
    Stmt *out;           /* the block being written */
    Var *mask;           /* the active lanes, or NULL for all */
    bool speculates;     /* lanes compute what their iterations would not */
    bool is_cold;        /* an inner loop elsewhere does the work, so code here should be short */
    bool streams;        /* in a long inner loop */
    bool crawls;         /* a masked access had to be made one lane at a time */
} Widener;

/* widen.c */

void widen_emit(Widener *w, Stmt *stmt);
/* A new scalar variable that varies, with the given vector as its value if there is one. */
Var *widen_temporary(Widener *w, const char *name, const Type *type, Expr *vector);
Var *widen_vector_of(const Widener *w, const Var *var);
/* Runs scalar code for each active lane in turn. */
void widen_serially(Widener *w, const Stmt *stmt);
/* Likewise, but only if an active lane is set in `mask`. */
void widen_serially_if(Widener *w, Expr *mask, const Stmt *stmt, double frequency);
/* Widens `stmt` on the assumption that nothing in it wraps around, for where `test` shows that. */
void widen_unwrapped(Widener *w, Expr *test, Stmt *stmt);

/* values.c. Operands are scalar code, which is not changed, unless they are called vectors. */

Expr *widen_value(Widener *w, Expr *expr);
Expr *widen_truth(Widener *w, Expr *expr, int64_t width);
/* Whichever of the two a variable of that type holds. */
Expr *widen_for_variable(Widener *w, Expr *expr);
void widen_store(Widener *w, Expr *target, Expr *value);
/* Scalar code for one lane of `expr`. `lane` is a constant if anything in `expr` varies. */
Expr *widen_lane(Widener *w, const Expr *expr, const Expr *lane);

const Type *wide_type(const Widener *w, const Type *type);
/* Declares a variable that holds `value`. */
Var *wide_bind(Widener *w, const char *name, Expr *value);
Expr *wide_splat(Widener *w, Expr *scalar);
Expr *wide_not(Widener *w, Expr *mask);
/* `mask` within the active lanes. */
Expr *wide_active(Widener *w, Expr *mask);
Expr *wide_has_any(Widener *w, Expr *mask);
/* The vector `fresh` in the active lanes, and `old` in the others. */
Expr *wide_blend(Widener *w, Expr *fresh, Expr *old);

#endif
