/* Integer and pointer expressions as polynomials over atoms, the subexpressions that are neither
 * sums nor products. A pointer counts as its address. */
#ifndef PARCC_DEPENDENCE_POLY_H
#define PARCC_DEPENDENCE_POLY_H

#include "IR/query.h"

typedef struct Term {
    int64_t coefficient;
    ExprList factors; /* shared, never changed */
} Term;

typedef VEC(Term) Poly; /* no zero terms, and no two with the same factors */

typedef struct PolyRules {
    Arena *arena;
    /* `expr` may wrap around, and is `value` if it does not. May that be assumed? If not, or if
     * this is NULL, `expr` is an atom. */
    bool (*fits)(Expr *expr, Poly value, void *data);
    /* May be NULL. A sum that passes stays one atom in a product: i * (n + 2) is a single term. */
    bool (*is_stride)(Expr *expr, void *data);
    void *data;
    bool wrapped; /* result: an operation that may wrap around was looked through */
} PolyRules;

/* `expr` modulo 2^bits, or exactly if `bits` is 0. */
Poly poly_from(PolyRules *rules, Expr *expr, int bits);
Expr *poly_expr(Arena *arena, Poly poly); /* a long */
Expr *poly_term_expr(Arena *arena, Term term);

Poly poly_constant(Arena *arena, int64_t value);
Poly poly_atom(Arena *arena, Expr *atom);
Poly poly_add(Arena *arena, Poly a, int64_t scale, Poly b); /* a + scale * b */
Poly poly_multiply(Arena *arena, Poly a, Poly b);
/* Rewrites x / m * m + x % m as x. */
Poly poly_join_divisions(Arena *arena, Poly poly);
int64_t poly_gcd(int64_t a, int64_t b);
bool poly_is_constant(Poly poly, int64_t *value);
/* Whether its terms are few and its coefficients small, as those of subscripts are. */
bool poly_is_tame(Poly poly);

/* Whether every factor of `part` is in `whole`; if so, `rest` gets the others. */
bool poly_divide_factors(Arena *arena, ExprList whole, ExprList part, ExprList *rest);
bool poly_same_factors(Arena *arena, ExprList a, ExprList b);

#endif
