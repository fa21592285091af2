/* Groups the memory references of a nest into arrays. Private to this folder. */
#ifndef PARCC_DEPENDENCE_ARRAYS_H
#define PARCC_DEPENDENCE_ARRAYS_H

#include "Dependence/symbols.h"

/* An access whose array is not known yet. */
typedef struct Reference {
    Access *access;
    Expr *place; /* an lvalue whose subscripts and pointers are values */
    Expr *bytes; /* a value, for a call; NULL if the place's type gives the size */
} Reference;

typedef struct Declaration {
    Var *var;
    Loop *scope;
} Declaration;

typedef struct References {
    VEC(Reference) all; /* each after those that load its pointers */
    VEC(Declaration) locals;
} References;

/* The pointer value that `value` is an offset from. A ?: ends the search. */
Expr *arrays_origin(Expr *value);

/* Fills in the table's arrays, and each access's array and elements. */
bool arrays_build(Table *table, const References *references, Refusal *refusal);

#endif
