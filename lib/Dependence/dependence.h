/* Dependences between the iterations of one loop, for any fixed iteration of the loops around it.
 * They are exact where subscripts and conditions are affine, and otherwise too many, never too few.
 * An isl error gives NULL, which no function here reads as independence. */
#ifndef PARCC_DEPENDENCE_DEPENDENCE_H
#define PARCC_DEPENDENCE_DEPENDENCE_H

#include "Dependence/edge.h"
#include "Dependence/table.h"

/* The accesses to `array` inside `loop`; none if each iteration has an array of its own. */
AccessList dependence_accesses(Arena *arena, const Loop *loop, const Array *array);

/* { t -> t' : t < t', `source` in iteration t and `sink` in t' touch the same element } */
__isl_give isl_map *dependence_between(const Loop *loop, const Access *source, const Access *sink);
bool dependence_is_carried(const Loop *loop, const Access *source, const Access *sink);
/* Whether the two may touch the same element in one iteration. */
bool dependence_is_within(const Loop *loop, const Access *a, const Access *b);
/* The union of dependence_between over all pairs of accesses to `array` of which one writes. */
__isl_give isl_map *dependence_carried(Table *table, const Loop *loop, const Array *array);
/* The same among just some accesses to one array. */
__isl_give isl_map *dependence_among(Table *table, const Loop *loop, AccessList accesses);
/* Whether two accesses ever touch the same element, in any iterations of `loop`. */
bool dependence_may_overlap(const Loop *loop, const Access *a, const Access *b);
bool dependence_exists(__isl_keep isl_map *dependences);

/* An invariant long of which every distance is a multiple, unless that is 1; otherwise NULL. */
Expr *dependence_period(Table *table, __isl_keep isl_map *dependences);
/* A condition on invariants under which `obstacle` is empty, if one exists that leaves the loops
 * long enough to be worth splitting; otherwise NULL. */
Expr *dependence_escape(Table *table, const Loop *loop, __isl_take isl_set *obstacle);

/* One edge for each pair of accesses to `array` that depend on each other, up to `limit` edges. */
EdgeList dependence_edges(Table *table, const Loop *loop, const Array *array, bool inputs,
                          size_t limit);

#endif
