/* Induction variables and trip counts, in terms of the values that variables have when the loop is
 * reached. Structural, like scalars.h. */
#ifndef PARCC_DEPENDENCE_INDUCTION_H
#define PARCC_DEPENDENCE_INDUCTION_H

#include "Dependence/scalars.h"

/* The scalars to which every iteration of `loop` adds the same amount. */
ScalarList induction_variables(Arena *arena, Stmt *loop);

/* Finds the carried scalars that come back to their first value every few iterations, such as
 * swapped pointers and `side = 1 - side`. `cycle` gets their values after 0, 1, ... iterations. */
void induction_find_cycles(Arena *arena, Stmt *loop, ScalarList *scalars);

/* How a variable moves if each assignment to it in a loop adds something. */
typedef struct Drift {
    bool only_adds, wraps;
    int direction;   /* 1 or -1 if all add constants of that sign */
    int64_t fastest; /* then the most that an iteration can move it; 0 if an inner loop does */
} Drift;

Drift induction_drift(Arena *arena, Stmt *loop, Var *var);

typedef struct Count {
    Expr *trips;           /* a long, negative for none; NULL if the condition gives no count */
    ExprList requirements; /* conditions under which `trips` is right */
    bool may_wrap;         /* it is also wrong if a side of the loop's condition wraps around */
} Count;

/* How often the condition of `loop` lets it run. Breaks are not considered. */
Count induction_count(Arena *arena, Stmt *loop, const ScalarList *scalars);

/* Whether what each iteration leaves in `var` differs from the last by the same amount. */
bool induction_is_linear(Arena *arena, Stmt *loop, const ScalarList *scalars, const Var *var);

/* The value of an induction variable `iterations` after it was `start`. Adopts its operands. */
Expr *induction_after(Arena *arena, const Scalar *induction, Expr *start, Expr *stride,
                      Expr *iterations);

#endif
