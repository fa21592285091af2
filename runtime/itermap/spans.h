/* Sets of rank 0's addresses, as arrays of ranges. A set is normal when its ranges are in order,
 * not empty, and neither overlap nor touch. Operations take and leave normal sets unless they say
 * otherwise. */
#ifndef PARCC_ITERMAP_SPANS_H
#define PARCC_ITERMAP_SPANS_H

#include "itermap/support.h"

typedef PARCC_VECTOR(struct parcc_range) parcc_spans;

/* Where widening starts. */
#define PARCC_NO_RANGE ((struct parcc_range){UINTPTR_MAX, 0})

static __inline__ __attribute__((__unused__)) void parcc_range_widen(struct parcc_range *range,
                                                                     struct parcc_range more)
{
    range->begin = PARCC_MIN(range->begin, more.begin);
    range->end = PARCC_MAX(range->end, more.end);
}

/* Adds a range anywhere. Only ranges added in order keep the set normal. */
static __inline__ __attribute__((__unused__)) void parcc_spans_add(parcc_spans *set,
                                                                   uintptr_t begin, uintptr_t end)
{
    struct parcc_range *last = set->count ? &set->items[set->count - 1] : NULL;
    if (begin >= end)
        return;
    if (last && last->begin <= begin && begin <= last->end)
        last->end = PARCC_MAX(last->end, end);
    else
        *PARCC_PUSH(*set) = (struct parcc_range){begin, end};
}

/* Adds any ranges as they are. */
void parcc_spans_append(parcc_spans *set, const parcc_spans *other);
/* Orders any ranges by their beginning, in linear time if they form a few ascending sequences. */
void parcc_spans_sort(parcc_spans *set);
void parcc_spans_normalize(parcc_spans *set);

void parcc_spans_copy(parcc_spans *set, const parcc_spans *other);
void parcc_spans_unite(parcc_spans *set, const parcc_spans *other);
void parcc_spans_intersect(parcc_spans *set, const parcc_spans *other);
void parcc_spans_subtract(parcc_spans *set, const parcc_spans *other);
/* Takes logarithmic time. */
bool parcc_spans_hold(const parcc_spans *set, struct parcc_range range);
long parcc_spans_bytes(const parcc_spans *set);

#endif
