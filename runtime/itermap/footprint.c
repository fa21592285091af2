/* The functions that footprints call: the geometry of boxes, and the bounds of objects. */
#include "itermap/footprint.h"

#include "itermap/stay.h"
#include "shmdev/libc.h"
#include "shmdev/memory.h"

#define FOOTPRINT_TOP (1L << 60) /* above every address */

static const struct parcc_extent *footprint_extents;
static bool footprint_cut_loose;
static struct parcc_buffer footprint_inputs;

PARCC_SHARED void parcc_footprint_configure(const struct parcc_extent *extents, bool cut_loose)
{
    footprint_extents = extents;
    footprint_cut_loose = cut_loose;
}

static bool footprint_empty(int rank, const struct parcc_dim *dims)
{
    while (rank--)
        if (dims[rank].last < dims[rank].first)
            return true;
    return false;
}

/* Adds the least and the greatest sum of stride * subscript. False on overflow. */
static bool footprint_bounds(int rank, const struct parcc_dim *dims, long *least, long *greatest)
{
    while (rank--) {
        long a, b;
        if (__builtin_mul_overflow(dims[rank].stride, dims[rank].first, &a) ||
            __builtin_mul_overflow(dims[rank].stride, dims[rank].last, &b) ||
            __builtin_add_overflow(*least, PARCC_MIN(a, b), least) ||
            __builtin_add_overflow(*greatest, PARCC_MAX(a, b), greatest))
            return false;
    }
    return true;
}

PARCC_SHARED int parcc_footprint_axes(int rank, const struct parcc_dim *dims,
                                      struct parcc_axis *axes)
{
    int count = 0, at;
    while (rank--) {
        struct parcc_axis axis;
        axis.stride = labs(dims[rank].stride);
        axis.steps = (uintptr_t)dims[rank].last - (uintptr_t)dims[rank].first;
        if (axis.steps == 0)
            continue;
        for (at = count++; at > 0 && axes[at - 1].stride > axis.stride; at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
    }
    return count;
}

PARCC_SHARED void parcc_piece(struct parcc_footprint *footprint, const void *base)
{
    if (footprint->take_piece)
        footprint->take_piece(footprint);
    footprint->base = base;
    footprint->plane = 0;
}

PARCC_SHARED void parcc_plane(struct parcc_footprint *footprint, long bytes)
{
    footprint->plane = bytes;
}

/* No object crosses an edge of another. An edge at `base` itself says nothing, because `base` may
 * belong to the object on either side. */
PARCC_SHARED struct parcc_range parcc_footprint_object(const void *base)
{
    uintptr_t address = (uintptr_t)base;
    struct parcc_range object = parcc_memory_object(address);
    const struct parcc_extent *extent;
    int side;
    object.end = PARCC_MIN(object.end, (uintptr_t)FOOTPRINT_TOP);
    for (extent = footprint_extents; extent && extent->base; extent++) {
        for (side = 0; side < 2; side++) {
            uintptr_t edge = (uintptr_t)extent->base + side * extent->size;
            if (edge < address)
                object.begin = PARCC_MAX(object.begin, edge);
            else if (edge > address)
                object.end = PARCC_MIN(object.end, edge);
        }
    }
    parcc_memo_note_object(base, object);
    return object;
}

PARCC_SHARED struct parcc_range parcc_footprint_extent(uintptr_t address)
{
    const struct parcc_extent *extent = footprint_extents;
    for (; extent && extent->base; extent++)
        if (address - (uintptr_t)extent->base < (uintptr_t)extent->size)
            return (struct parcc_range){(uintptr_t)extent->base,
                                        (uintptr_t)extent->base + extent->size};
    return (struct parcc_range){0, 0};
}

/* A box that is cut becomes what is left of its hull. */
PARCC_SHARED void parcc_box(struct parcc_footprint *footprint, int mode, long size, int rank,
                            const struct parcc_dim *dims)
{
    long begin = (long)((uintptr_t)footprint->base + footprint->plane);
    long end = (long)((uintptr_t)begin + size);
    bool cut = (mode & PARCC_LOOSE) && footprint_cut_loose;
    struct parcc_range room = {0, FOOTPRINT_TOP};
    if (!footprint->take_box || size <= 0 || footprint_empty(rank, dims))
        return;
    footprint->saw_loose |= (mode & PARCC_LOOSE) != 0;
    if (cut)
        room = parcc_footprint_object(footprint->base);
    if (rank > PARCC_MOST_DIMS || !footprint_bounds(rank, dims, &begin, &end)) {
        footprint->failed |= !cut || rank > PARCC_MOST_DIMS;
        begin = -1;
        end = FOOTPRINT_TOP;
        rank = PARCC_MIN(rank, PARCC_MOST_DIMS);
    }
    if (begin < (long)room.begin || end > (long)room.end) {
        begin = PARCC_MAX(begin, (long)room.begin);
        end = PARCC_MIN(end, (long)room.end);
        mode = (mode & ~PARCC_FULL) | PARCC_SOLID;
    }
    if (begin < end)
        footprint->take_box(footprint, mode, (struct parcc_range){begin, end}, size, rank, dims);
}

PARCC_SHARED void parcc_fits(struct parcc_footprint *footprint, long least, long greatest, int rank,
                             const struct parcc_dim *dims)
{
    long low = 0, high = 0;
    if (!footprint_empty(rank, dims))
        footprint->failed |=
            !footprint_bounds(rank, dims, &low, &high) || low < least || high > greatest;
}

PARCC_SHARED void parcc_object(struct parcc_footprint *footprint, int mode)
{
    struct parcc_range object = parcc_footprint_object(footprint->base);
    if (footprint->take_box && object.begin < object.end)
        footprint->take_box(footprint, (mode & ~PARCC_FULL) | PARCC_SOLID, object, 0, 0, NULL);
}

static long footprint_floor(long dividend, long divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

PARCC_SHARED void parcc_clip(const void *base, long plane, struct parcc_dim *dim)
{
    struct parcc_range object = parcc_footprint_object(base);
    long stride = labs(dim->stride), below, above;
    if (object.begin >= object.end) {
        dim->first = 0;
        dim->last = -1;
    } else if (stride != 0) {
        below = footprint_floor((long)((uintptr_t)base + plane - object.begin), stride);
        above = footprint_floor((long)(object.end - 1 - (uintptr_t)base - plane), stride);
        dim->first = PARCC_MAX(dim->first, dim->stride > 0 ? -below : -above);
        dim->last = PARCC_MIN(dim->last, dim->stride > 0 ? above : below);
    }
}

PARCC_SHARED void parcc_peek(void *to, const void *from, long size)
{
    if (parcc_away)
        parcc_fetch(from, size, PARCC_READ);
    if (parcc_memory_readable((uintptr_t)from, (uintptr_t)from + size))
        memcpy(to, from, size);
    else
        memset(to, 0, size);
    parcc_memo_note_peek(from, to, size);
}

PARCC_SHARED void parcc_depends(struct parcc_footprint *footprint, long value)
{
    if (footprint->knows)
        parcc_buffer_add(&footprint_inputs, &value, sizeof value);
}

PARCC_SHARED int parcc_unchanged(struct parcc_footprint *footprint)
{
    bool known = footprint->knows && footprint->knows(footprint, &footprint_inputs);
    PARCC_BUFFER_CLEAR(footprint_inputs);
    return known;
}

PARCC_SHARED int parcc_exact(struct parcc_footprint *footprint, int from_constants)
{
    /* Reads are rounded to cache lines, which AddressSanitizer would take for an overflow. */
    return footprint->exact && (from_constants || !parcc_stay_joined()) && !&parcc_asan_marker;
}

static void footprint_follow(struct parcc_footprint *footprint, int mode, const void *address,
                             long size)
{
    struct parcc_range range = {(uintptr_t)address, (uintptr_t)address + size};
    if (range.begin < range.end && range.end <= FOOTPRINT_TOP)
        footprint->take_box(footprint, mode | PARCC_SOLID | PARCC_FOLLOWED, range, size, 0, NULL);
}

PARCC_SHARED void parcc_reads(struct parcc_footprint *footprint, const void *address, long size)
{
    footprint_follow(footprint, PARCC_READ, address, size);
}

PARCC_SHARED void parcc_writes(struct parcc_footprint *footprint, const void *address, long size)
{
    footprint_follow(footprint, PARCC_WRITE | PARCC_FULL, address, size);
}

struct footprint_inquiry {
    struct parcc_footprint footprint;
    struct parcc_buffer *inputs; /* until they are given */
};

static bool footprint_take_inputs(struct parcc_footprint *footprint,
                                  const struct parcc_buffer *inputs)
{
    struct footprint_inquiry *inquiry = (struct footprint_inquiry *)footprint;
    parcc_buffer_add(inquiry->inputs, inputs->start, PARCC_BUFFER_SIZE(*inputs));
    inquiry->inputs = NULL;
    return true;
}

PARCC_SHARED bool parcc_footprint_inputs(parcc_footprint_fn *function, const void *context,
                                         struct parcc_buffer *inputs)
{
    struct footprint_inquiry inquiry = {{.knows = footprint_take_inputs}, inputs};
    long sight = parcc_stay_sight();
    parcc_buffer_add(inputs, &sight, sizeof sight);
    if (function)
        function(context, 0, 0, &inquiry.footprint);
    return !function || !inquiry.inputs;
}
