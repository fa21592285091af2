/* The guard. Each piece is reduced to the range that it writes and the ranges that it only reads.
 * The writes are sorted, and each read is looked up among them. Written rows mostly come in order
 * and neighbouring reads land close together, so thousands of rows take linear time. */
#include "itermap/footprint.h"

#include "shmdev/memory.h"

struct guard_state {
    struct parcc_footprint footprint;
    parcc_spans *reads;
    struct parcc_memo *memo; /* until it has been consulted */
    const struct parcc_memo_entry *remembered;
    /* The current piece. */
    struct parcc_range touched, written;
    long size;
    int rank;
    struct parcc_dim hull[PARCC_MOST_DIMS];
};

static parcc_spans guard_writes;
static struct parcc_buffer guard_inputs;

static void guard_take_box(struct parcc_footprint *footprint, int mode, struct parcc_range hull,
                           long size, int rank, const struct parcc_dim *dims)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    int i;
    parcc_range_widen(&guard->touched, hull);
    if (mode & PARCC_WRITE)
        parcc_range_widen(&guard->written, hull);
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
        parcc_spans_add(guard->reads, guard->touched.begin, guard->written.begin);
        parcc_spans_add(guard->reads, guard->written.end, guard->touched.end);
    } else {
        parcc_spans_add(guard->reads, guard->touched.begin, guard->touched.end);
    }
    guard->touched = guard->written = PARCC_NO_RANGE;
    guard->size = guard->rank = 0;
}

static bool guard_writes_overlap(const parcc_spans *writes)
{
    long i;
    for (i = 1; i < writes->count; i++)
        if (writes->items[i].begin < writes->items[i - 1].end)
            return true;
    return false;
}

/* The first write that ends after `address`, or the count. Tries `near` and the next one first. */
static long guard_find(const parcc_spans *writes, uintptr_t address, long near)
{
    long low = 0, high = writes->count;
    if (near == 0 || writes->items[near - 1].end <= address)
        low = near;
    if (near + 1 < high && writes->items[near + 1].end > address)
        high = near + 1;
    while (low < high) {
        long middle = (low + high) / 2;
        if (writes->items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool guard_reads_overlap(const parcc_spans *reads, const parcc_spans *writes)
{
    long i, at = 0;
    for (i = 0; i < reads->count; i++) {
        at = guard_find(writes, reads->items[i].begin, at);
        if (at < writes->count && writes->items[at].begin < reads->items[i].end)
            return true;
    }
    return false;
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

PARCC_SHARED void parcc_depends(struct parcc_footprint *footprint, long value)
{
    (void)footprint;
    parcc_buffer_add(&guard_inputs, &value, sizeof value);
}

PARCC_SHARED int parcc_unchanged(struct parcc_footprint *footprint)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    if (footprint->take_box != guard_take_box)
        return 0;
    if (guard->memo)
        guard->remembered = parcc_memo_consult(guard->memo, &guard_inputs);
    guard->memo = NULL;
    return guard->remembered != NULL;
}

static bool guard_test(struct guard_state *guard, const struct parcc_region *region,
                       const void *context)
{
    guard->footprint = (struct parcc_footprint){guard_end_piece, guard_take_box, NULL, 0, 0};
    guard->touched = guard->written = PARCC_NO_RANGE;
    guard->size = guard->rank = 0;
    guard->reads->count = guard_writes.count = 0;
    if (region->footprint)
        region->footprint(context, 0, 0, &guard->footprint);
    guard_end_piece(&guard->footprint);
    if (guard->footprint.failed)
        return false;
    parcc_spans_sort(&guard_writes);
    return !guard_writes_overlap(&guard_writes) &&
           !guard_reads_overlap(guard->reads, &guard_writes) && !guard_aliased(&guard_writes);
}

PARCC_SHARED bool parcc_guard(const struct parcc_region *region, const void *context,
                              struct parcc_memo *memo, parcc_spans *touched)
{
    const struct parcc_extent *extents = region->extents ? region->extents() : NULL;
    struct guard_state guard;
    bool passed, cut_loose;
    guard.reads = touched;
    guard.memo = memo;
    guard.remembered = NULL;
    PARCC_BUFFER_CLEAR(guard_inputs);
    parcc_footprint_configure(extents, false);
    passed = guard_test(&guard, region, context);
    if (guard.remembered) {
        parcc_footprint_configure(extents, guard.remembered->cut_loose);
        parcc_spans_copy(touched, &guard.remembered->touched);
        return true;
    }
    if ((cut_loose = !passed && guard.footprint.saw_loose)) {
        parcc_footprint_configure(extents, true);
        passed = guard_test(&guard, region, context);
    }
    parcc_spans_append(touched, &guard_writes);
    parcc_memo_finish(passed ? touched : NULL, cut_loose);
    return passed;
}
