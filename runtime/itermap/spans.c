/* Sets of addresses. Each operation builds its result in one spare array and swaps it in. */
#include "itermap/spans.h"

static parcc_spans spans_spare;

static void spans_take_spare(parcc_spans *set)
{
    parcc_spans old = *set;
    *set = spans_spare;
    spans_spare = old;
    spans_spare.count = 0;
}

static long spans_ascent_end(const parcc_spans *set, long at)
{
    while (at + 1 < set->count && set->items[at].begin <= set->items[at + 1].begin)
        at++;
    return PARCC_MIN(at + 1, set->count);
}

/* Natural merge sort: each pass merges neighbouring ascents. */
PARCC_SHARED void parcc_spans_sort(parcc_spans *set)
{
    while (spans_ascent_end(set, 0) < set->count) {
        const struct parcc_range *items = set->items;
        PARCC_RESERVE(spans_spare, set->count);
        while (spans_spare.count < set->count) {
            long left = spans_spare.count, middle = spans_ascent_end(set, left);
            long right = middle, end = spans_ascent_end(set, middle);
            while (spans_spare.count < end) {
                bool from_left =
                    right == end || (left < middle && items[left].begin <= items[right].begin);
                spans_spare.items[spans_spare.count++] = items[from_left ? left++ : right++];
            }
        }
        spans_take_spare(set);
    }
}

PARCC_SHARED void parcc_spans_normalize(parcc_spans *set)
{
    long i;
    parcc_spans_sort(set);
    for (i = 0; i < set->count; i++)
        parcc_spans_add(&spans_spare, set->items[i].begin, set->items[i].end);
    spans_take_spare(set);
}

PARCC_SHARED void parcc_spans_append(parcc_spans *set, const parcc_spans *other)
{
    PARCC_APPEND(*set, *other);
}

PARCC_SHARED void parcc_spans_copy(parcc_spans *set, const parcc_spans *other)
{
    set->count = 0;
    parcc_spans_append(set, other);
}

PARCC_SHARED void parcc_spans_unite(parcc_spans *set, const parcc_spans *other)
{
    parcc_spans_append(set, other);
    if (other->count && set->count > other->count)
        parcc_spans_normalize(set);
}

/* Keeps the addresses that are `inside` the other set, or else those outside it. */
static void spans_filter(parcc_spans *set, const parcc_spans *other, bool inside)
{
    long i, j = 0;
    for (i = 0; i < set->count; i++) {
        uintptr_t at = set->items[i].begin, end = set->items[i].end;
        while (at < end) {
            uintptr_t edge = end;
            bool covered = false;
            while (j < other->count && other->items[j].end <= at)
                j++;
            if (j < other->count) {
                covered = other->items[j].begin <= at;
                edge = PARCC_MIN(end, covered ? other->items[j].end : other->items[j].begin);
            }
            if (covered == inside)
                parcc_spans_add(&spans_spare, at, edge);
            at = edge;
        }
    }
    spans_take_spare(set);
}

PARCC_SHARED void parcc_spans_intersect(parcc_spans *set, const parcc_spans *other)
{
    spans_filter(set, other, true);
}

PARCC_SHARED void parcc_spans_subtract(parcc_spans *set, const parcc_spans *other)
{
    if (other->count)
        spans_filter(set, other, false);
}

PARCC_SHARED bool parcc_spans_hold(const parcc_spans *set, struct parcc_range range)
{
    long low = 0, high = set->count;
    while (low < high) {
        long middle = (low + high) / 2;
        if (set->items[middle].end <= range.begin)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->count && parcc_range_holds(set->items[low], range.begin, range.end);
}

PARCC_SHARED long parcc_spans_bytes(const parcc_spans *set)
{
    long i, bytes = 0;
    for (i = 0; i < set->count; i++)
        bytes += (long)(set->items[i].end - set->items[i].begin);
    return bytes;
}
