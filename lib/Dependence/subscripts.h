/* Recovers the dimensions of an array from the byte offsets of its accesses. Private to this
 * folder. */
#ifndef PARCC_DEPENDENCE_SUBSCRIPTS_H
#define PARCC_DEPENDENCE_SUBSCRIPTS_H

#include "Dependence/symbols.h"

/* stride * value bytes of an offset. */
typedef struct Part {
    int64_t stride;
    Poly value;
} Part;

typedef VEC(Part) Offset;
typedef VEC(Term) Shape; /* strides, largest first; the last is the constant element size */

/* Gives the rows of a[i * 1000 + j] a part of their own, unless a reference, made at the points of
 * its domain, seems to run across them. Returns whether it did. */
bool subscripts_split_rows(Table *table, Offset *offsets, isl_set *const *domains, size_t count);

Shape subscripts_shape(Table *table, const Offset *offsets, size_t count, int64_t size);
ExprList subscripts_strides(Table *table, Shape shape);
/* Stride d - 1 over stride d; 0 unless that is whole. */
Term subscripts_length(Table *table, Shape shape, size_t d);
/* Takes out of `offset`, and returns in bytes, the invariant products that are no subscript of
 * `shape`: they select a plane, as in buffer[side * size + i]. */
Poly subscripts_take_plane(Table *table, Shape shape, Offset *offset);
/* The subscripts of the first element at `offset`. */
__isl_give isl_pw_aff_list *subscripts_of_offset(Affine *affine, Shape shape, Offset offset);
/* { [s] : subscripts <= s < subscripts + extents } within the domain. `extents` may be NULL, or
 * only for the last few; the others are 1. */
__isl_give isl_set *subscripts_set(Affine *affine, __isl_take isl_pw_aff_list *subscripts,
                                   __isl_keep isl_pw_aff_list *extents);
/* All of the above, for one integer. */
__isl_give isl_set *subscripts_of_value(Affine *affine, Poly value, ExprList *strides);

#endif
