/* Sets of rank 0's addresses, as arrays of ranges. A set is normal when its ranges are in order,
 * not empty, and neither overlap nor touch. Operations take and leave normal sets unless they say
 * otherwise. */
#ifndef PARCC_ITERMAP_SPANS_H
#define PARCC_ITERMAP_SPANS_H

#include "itermap/support.h"

typedef PARCC_VECTOR(struct parcc_range) parcc_spans;

/* Adds a range anywhere. Only ranges added in order keep the set normal. */
void parcc_spans_add(parcc_spans *set, uintptr_t begin, uintptr_t end);
/* Orders any ranges by their beginning, in linear time if they form a few ascending sequences. */
void parcc_spans_sort(parcc_spans *set);
void parcc_spans_normalize(parcc_spans *set);

void parcc_spans_copy(parcc_spans *set, const parcc_spans *other);
void parcc_spans_unite(parcc_spans *set, const parcc_spans *other);
void parcc_spans_intersect(parcc_spans *set, const parcc_spans *other);
void parcc_spans_subtract(parcc_spans *set, const parcc_spans *other);
long parcc_spans_bytes(const parcc_spans *set);

#endif
