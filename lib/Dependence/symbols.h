/* Making symbols, and turning values into isl expressions over them. Private to this folder.
 *
 * A *value* is an integer or pointer expression whose variables are symbols or are never assigned.
 * Values share their nodes, and are never changed. */
#ifndef PARCC_DEPENDENCE_SYMBOLS_H
#define PARCC_DEPENDENCE_SYMBOLS_H

#include "Dependence/poly.h"
#include "Dependence/table.h"

#include <isl/aff.h>

Symbol *symbol_new(Table *table, SymbolKind kind, Loop *scope, const char *name, const Type *type);
/* The symbol for a value that is not affine. Equal values get the same one. */
Symbol *symbol_for(Table *table, Expr *value);
__isl_give isl_pw_aff *symbol_affine(Symbol *symbol);
Symbol *symbol_of_parameter(__isl_keep isl_set *set, int position);

/* Converts values at the points of a domain. */
typedef struct Affine {
    Table *table;
    isl_set *domain;
    bool cautious; /* the result is only a refinement, and not worth a guard that may well fail */
    const Var *watched; /* may be NULL */
    bool rejected; /* result: something that may wrap around, and uses `watched`, became a symbol */
} Affine;

Poly affine_poly(Affine *affine, Expr *value, int bits);
__isl_give isl_pw_aff *affine_term(Affine *affine, Term term);
__isl_give isl_pw_aff *affine_sum(Affine *affine, Poly poly);
__isl_give isl_pw_aff *affine_value(Affine *affine, Expr *value);
/* Where `value` is nonzero, or where it is zero. Not confined to the domain. */
__isl_give isl_set *affine_test(Affine *affine, Expr *value, bool truth);

/* Whether a set or expression has few enough pieces to go on with. */
bool affine_is_simple(__isl_keep isl_set *set);

#endif
