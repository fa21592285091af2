/* What a loop does with each scalar that it assigns. Purely structural: needs normal form only. */
#ifndef PARCC_DEPENDENCE_SCALARS_H
#define PARCC_DEPENDENCE_SCALARS_H

#include "IR/ir.h"

typedef enum ScalarRole {
    SCALAR_PRIVATE,   /* no iteration reads a value that another left */
    SCALAR_INDUCTION, /* every iteration adds `stride` */
    SCALAR_REDUCTION, /* used only in updates `v = v op e`, with op one of + * & | ^ */
    SCALAR_EXTREMUM,  /* used only in updates `if (e op v) v = e`, however they are spelled */
    SCALAR_CARRIED,   /* anything else */
} ScalarRole;

typedef struct Scalar {
    Var *var;
    ScalarRole role;
    bool always_assigned; /* by every iteration that completes */
    Expr *stride;         /* a long that the loop does not change; in elements for a pointer */
    bool wraps;           /* an induction that may wrap around its type */
    /* Of a reduction: OP_ADD covers subtraction, and OP_MIN and OP_MAX are fmin and fmax.
     * Of an extremum: OP_LT, OP_LE, OP_GT or OP_GE. */
    Op op;
    bool takes_nan; /* a floating extremum like `v = v > e ? v : e`, which also updates on a NaN */
    ExprList cycle; /* set by induction_find_cycles */
    Var *leader;    /* a private that is assigned only along with this extremum: its index, say */
} Scalar;

typedef VEC(Scalar) ScalarList;

/* The scalars that `loop` assigns and does not declare. Floating reductions are listed as such:
 * whether they may be regrouped is for the caller to say. */
ScalarList scalars_classify(Arena *arena, Stmt *loop);
const Scalar *scalars_find(const ScalarList *scalars, const Var *var);

/* The scalars whose values on entry `stmt` may read. */
VarList scalars_exposed(Arena *arena, Stmt *stmt);

/* The scalars in which `loop` may leave a value that the rest of `stmt` reads. */
VarList scalars_read_after(Arena *arena, Stmt *stmt, const Stmt *loop);

/* If `assign` is `x = x op e` for an lvalue x and an associative op, returns op, else OP_NONE.
 * It may be a chain such as `x = a + x - b`, and e may mention x again. */
Op scalars_update_op(const Stmt *assign);

/* One update of an extremum: a STMT_IF, or a STMT_ASSIGN of an EXPR_SELECT. */
typedef struct Challenge {
    Op op;
    bool takes_nan;
    bool on_false;   /* the select takes the candidate when its condition is false */
    Expr *candidate; /* e */
} Challenge;

bool scalars_challenge(Stmt *stmt, const Var *extremum, Challenge *challenge);

#endif
