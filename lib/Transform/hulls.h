/* The lowest and highest address that a loop touches in each of some arrays, found by running the
 * slice that computes the addresses. Private to this folder. */
#ifndef PARCC_TRANSFORM_HULLS_H
#define PARCC_TRANSFORM_HULLS_H

#include "Transform/slice.h"

/* The bytes [low, high), two longs; `high` is 0 if there are none. */
typedef struct Hull {
    const Array *array;
    Var *low, *high;
} Hull;

typedef struct Survey {
    Slice slice;
    VEC(Hull) hulls;
    VarList addresses;
    Var *visits; /* may be NULL: a long that counts the accesses */
    Stmt *code;  /* the slice of the nest, which widens the hulls */
    Stmt *loop;  /* in `code`, what is left of the split loop; NULL if nothing is */
    int depth;   /* of the deepest loop that still runs in full */
} Survey;

void hulls_survey(Survey *survey, const Split *split, ArrayList arrays, Var *visits);
/* These append to `block` the code that makes the hulls empty, at first or again. */
void hulls_declare(const Survey *survey, Stmt *block);
void hulls_clear(const Survey *survey, Stmt *block);
/* Appends to `block` the guard's piece for `hull`. */
void hulls_describe(Arena *arena, Stmt *block, Hull hull, Var *sink);

/* Whether a guard may make this load. It has yet to rule out overlap, so an address or a condition
 * that comes from memory may not be the one that the loop would see. */
bool hulls_may_load(const Access *access);

#endif
