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
    Op op;       /* of a reduction (OP_ADD covers subtraction) or extremum (OP_LT...OP_GE) */
    Var *leader; /* a private that is assigned only along with this extremum, such as its index */
} Scalar;

typedef VEC(Scalar) ScalarList;

/* The scalars that `loop` assigns and does not declare. Floating reductions are listed as such:
 * whether they may be regrouped is for the caller to say. */
ScalarList scalars_classify(Arena *arena, Stmt *loop);
const Scalar *scalars_find(const ScalarList *scalars, const Var *var);

/* The variables whose values on entry `stmt` may read. */
VarList scalars_exposed(Arena *arena, Stmt *stmt);

/* If `assign` is `x = x op e` for an lvalue x and an associative op, returns op, else OP_NONE. */
Op scalars_update_op(const Stmt *assign);

#endif
