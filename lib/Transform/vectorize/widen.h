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

/* Below, operands are scalar code, which is not changed, unless they are called vectors or masks.
 */

/* values.c */

Expr *widen_value(Widener *w, Expr *expr);
Expr *widen_truth(Widener *w, Expr *expr, int64_t width);
/* Whichever of the two a variable of that type holds. */
Expr *widen_for_variable(Widener *w, Expr *expr);

/* access.c and library.c */

Expr *widen_load(Widener *w, Expr *lvalue);
void widen_store(Widener *w, Expr *target, Expr *value);
Expr *widen_call(Widener *w, Expr *expr);

/* lanes.c */

/* Scalar code for one lane of `expr`. `lane` is a constant if anything in `expr` varies. */
Expr *widen_lane(Widener *w, const Expr *expr, const Expr *lane);
Expr *lanes_first(Widener *w, const Expr *expr);
/* A vector of the scalar code for each lane, active or not. */
Expr *lanes_each(Widener *w, const Expr *expr);
/* Likewise, but its operands are computed in vectors, and idle lanes do nothing that may trap. */
Expr *lanes_assemble(Widener *w, Expr *expr);
bool lanes_hold_operands(const Expr *expr);
/* A variable that varies, and has the value of `expr`. */
Expr *lanes_held(Widener *w, Expr *expr);
/* A copy of `expr` in which the arithmetic that its operands do has been done in vectors. */
Expr *lanes_staged(Widener *w, Expr *expr);

/* wide.c */

const Type *wide_type(const Widener *w, const Type *type);
int64_t wide_width(const Expr *vector); /* of a lane, in bytes */
/* Declares a variable that holds `value`. */
Var *wide_bind(Widener *w, const char *name, Expr *value);
/* From one scalar for all lanes, or one each. */
Expr *wide_assemble(Widener *w, size_t count, Expr **scalars);
Expr *wide_splat(Widener *w, Expr *scalar);
/* On vectors; unary if `right` is NULL. */
Expr *wide_operation(Widener *w, Op op, Expr *left, Expr *right);
Expr *wide_with_constant(Widener *w, Op op, Expr *vector, int64_t value);
Expr *wide_call(Widener *w, Function *function, const Type *type, size_t arity, Expr **args);
/* The same bits. */
Expr *wide_as(Widener *w, const Type *type, Expr *vector);
Expr *wide_as_integers(Widener *w, Expr *vector);
Expr *wide_resized(Widener *w, Expr *mask, int64_t width);
Expr *wide_choose(Widener *w, Expr *mask, Expr *yes, Expr *no);
Expr *wide_not(Widener *w, Expr *mask);
/* `mask` within the active lanes. */
Expr *wide_active(Widener *w, Expr *mask);
Expr *wide_has_any(Widener *w, Expr *mask);
/* The vector `fresh` in the active lanes, and `old` in the others. */
Expr *wide_blend(Widener *w, Expr *fresh, Expr *old);

#endif
