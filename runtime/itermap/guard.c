/* The guard. Each piece is reduced to the range that it writes and the ranges that it only reads,
 * and one sweep in address order finds any overlap. Rows mostly come in ascending order, so
 * thousands of them take linear time. */
#include "itermap/footprint.h"

#include "shmdev/memory.h"

struct guard_state {
    struct parcc_footprint footprint;
    /* The current piece. */
    struct parcc_range touched, written;
    long size;
    int rank;
    struct parcc_dim hull[PARCC_MOST_DIMS];
};

static const struct parcc_range guard_nothing = {UINTPTR_MAX, 0};
static parcc_spans guard_reads, guard_writes;

static void guard_widen(struct parcc_range *range, struct parcc_range more)
{
    range->begin = PARCC_MIN(range->begin, more.begin);
    range->end = PARCC_MAX(range->end, more.end);
}

static void guard_take_box(struct parcc_footprint *footprint, int mode, struct parcc_range hull,
                           long size, int rank, const struct parcc_dim *dims)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    int i;
    guard_widen(&guard->touched, hull);
    if (mode & PARCC_WRITE)
        guard_widen(&guard->written, hull);
    for (i = 0; i < rank; i++) {
        if (i >= guard->rank)
            guard->hull[i] = dims[i];
        guard->hull[i].first = PARCC_MIN(guard->hull[i].first, dims[i].first);
        guard->hull[i].last = PARCC_MAX(guard->hull[i].last, dims[i].last);
    }
    guard->rank = PARCC_MAX(guard->rank, rank);
    guard->size = PARCC_MAX(guard->size, size);
}

/* Subscripts name distinct bytes if each stride steps over all that the smaller strides reach. */
static bool guard_injective(const struct guard_state *guard)
{
    struct parcc_axis axes[PARCC_MOST_DIMS];
    int i, count = parcc_footprint_axes(guard->rank, guard->hull, axes);
    uintptr_t reach = guard->size, more;
    for (i = 0; i < count; i++)
        if (axes[i].stride < reach ||
            __builtin_mul_overflow(axes[i].stride, axes[i].steps, &more) ||
            __builtin_add_overflow(reach, more, &reach))
            return false;
    return true;
}

/* The ranges of one piece are made disjoint, so that any overlap is between two pieces. */
static void guard_end_piece(struct parcc_footprint *footprint)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    if (guard->written.end) {
        footprint->failed |= !guard_injective(guard);
        *PARCC_PUSH(guard_writes) = guard->written;
        parcc_spans_add(&guard_reads, guard->touched.begin, guard->written.begin);
        parcc_spans_add(&guard_reads, guard->written.end, guard->touched.end);
    } else {
        parcc_spans_add(&guard_reads, guard->touched.begin, guard->touched.end);
    }
    guard->touched = guard->written = guard_nothing;
    guard->size = guard->rank = 0;
}

/* Merges the ordered writes into the normal reads. False if a write overlaps anything. */
static bool guard_sweep(const parcc_spans *writes, const parcc_spans *reads, parcc_spans *touched)
{
    long w = 0, r = 0;
    uintptr_t reached = 0;
    for (touched->count = 0; w < writes->count || r < reads->count;) {
        bool write = r == reads->count ||
                     (w < writes->count && writes->items[w].begin < reads->items[r].begin);
        struct parcc_range range = write ? writes->items[w++] : reads->items[r++];
        if (range.begin < reached)
            return false;
        parcc_spans_add(touched, range.begin, range.end);
        reached = range.end;
    }
    return true;
}

/* A file that is mapped twice has two addresses for each byte, which no comparison reveals. */
static bool guard_aliased(const parcc_spans *writes)
{
    struct parcc_mapping mapping = {{0, 0}, 0};
    long i;
    for (i = 0; i < writes->count; i++) {
        struct parcc_range range = writes->items[i];
        for (; range.begin < range.end; range.begin = mapping.range.end) {
            if (range.begin >= mapping.range.end && !parcc_memory_mapping(range.begin, &mapping))
                return range.begin == writes->items[i].begin;
            if (mapping.range.begin < range.end && (mapping.access & PARCC_ALIASED))
                return true;
        }
    }
    return false;
}

static bool guard_test(struct guard_state *guard, const struct parcc_region *region,
                       const void *context, bool cut_loose, parcc_spans *touched)
{
    guard->footprint = (struct parcc_footprint){guard_end_piece, guard_take_box, NULL, 0, 0};
    guard->touched = guard->written = guard_nothing;
    guard->size = guard->rank = 0;
    guard_reads.count = guard_writes.count = 0;
    parcc_footprint_configure(region->extents ? region->extents() : NULL, cut_loose);
    if (region->footprint)
        region->footprint(context, 0, 0, &guard->footprint);
    guard_end_piece(&guard->footprint);
    if (guard->footprint.failed)
        return false;
    parcc_spans_normalize(&guard_reads);
    parcc_spans_sort(&guard_writes);
    return guard_sweep(&guard_writes, &guard_reads, touched) && !guard_aliased(&guard_writes);
}

PARCC_SHARED bool parcc_guard(const struct parcc_region *region, const void *context,
                              parcc_spans *touched)
{
    struct guard_state guard;
    return guard_test(&guard, region, context, false, touched) ||
           (guard.footprint.saw_loose && guard_test(&guard, region, context, true, touched));
}
