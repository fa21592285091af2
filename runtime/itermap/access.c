/* Turns the boxes of a step into sets of bytes. Many short ranges cost more to track and send than
 * the gaps between them, so small gaps are filled; a write that is widened is no longer full. */
#include "itermap/access.h"

#include "itermap/lines.h"
#include "shmdev/memory.h"

enum {
    ACCESS_SHORT_RANGE = 128,     /* bytes */
    ACCESS_MOST_RANGES = 1 << 20, /* in one box */
    ACCESS_WIDE = 4,              /* rows are, if one in so many of their bytes is written */
    ACCESS_FEWEST_ROWS = 8,       /* in a panel */
    ACCESS_MOST_RUNS = 64
};

/* What has been followed. Reads are rounded to cache lines, but sure writes must be exact. */
static struct parcc_lines access_read = {.shift = 6}, access_written;

struct access_state {
    struct parcc_footprint footprint;
    struct parcc_access *access;
    enum parcc_boxes boxes;
    int mode_mask;
    struct parcc_latitude *latitude;
};

static bool access_is_mapped(struct parcc_range range)
{
    struct parcc_mapping mapping;
    return parcc_memory_mapping(range.begin, &mapping) && (mapping.access & PARCC_READABLE) &&
           parcc_range_holds(mapping.range, range.begin, range.end);
}

static void access_enumerate(struct parcc_bytes *bytes, struct parcc_panel panel,
                             const struct parcc_axis *axes, int count)
{
    uintptr_t i;
    if (count == 0 && panel.rows > 1)
        *PARCC_PUSH(bytes->panels) = panel;
    else if (count == 0)
        parcc_spans_add(&bytes->ranges, panel.first.begin, panel.first.end);
    for (i = 0; count > 0 && i <= axes[count - 1].steps; i++) {
        access_enumerate(bytes, panel, axes, count - 1);
        panel.first.begin += axes[count - 1].stride;
        panel.first.end += axes[count - 1].stride;
    }
}

/* The first axis makes panels, if it is long. They are not cut to what is mapped, as ranges are. */
static void access_add_rows(struct parcc_access *access, int mode, struct parcc_range hull,
                            uintptr_t length, const struct parcc_axis *axes, int count)
{
    struct parcc_panel panel = {{hull.begin, hull.begin + length}, 0, 1};
    if (count > 0 && axes->steps + 1 >= ACCESS_FEWEST_ROWS &&
        (mode & (PARCC_WRITE | PARCC_FULL)) != PARCC_WRITE && access_is_mapped(hull)) {
        panel.stride = axes->stride;
        panel.rows = axes++->steps + 1;
        count--;
    }
    if (mode & PARCC_READ)
        access_enumerate(&access->needed, panel, axes, count);
    if (mode & PARCC_WRITE)
        access_enumerate(mode & PARCC_FULL ? &access->full : &access->partial, panel, axes, count);
}

static bool access_too_many(const struct parcc_axis *axes, int count)
{
    uintptr_t ranges = 1;
    while (count--)
        if (axes[count].steps >= ACCESS_MOST_RANGES ||
            (ranges *= axes[count].steps + 1) > ACCESS_MOST_RANGES)
            return true;
    return false;
}

static bool access_worth_filling(int mode, uintptr_t length, uintptr_t gap)
{
    return length + gap <= ACCESS_SHORT_RANGE || (!(mode & PARCC_WRITE) && gap <= length / 32);
}

/* The gaps of a sure write lie within the array that it writes. */
static bool access_adopts(struct parcc_latitude *latitude, bool sure, struct parcc_range hull)
{
    bool adopts = latitude->may_adopt && (sure || parcc_spans_hold(latitude->proven, hull)) &&
                  latitude->may_adopt();
    latitude->adopted |= adopts;
    return adopts;
}

/* A step that has written much of some rows takes them whole, however its boxes then shrink. */
static bool access_takes_rows(const struct parcc_latitude *latitude, int mode,
                              struct parcc_range hull, uintptr_t length, uintptr_t stride)
{
    if (!latitude->whole_rows)
        return false;
    if (!(mode & PARCC_WRITE))
        return latitude->at_hand(latitude->site, hull);
    *latitude->whole_rows |= ACCESS_WIDE * length >= stride;
    return (mode & PARCC_FULL) && latitude->may_adopt && latitude->may_adopt() &&
           (*latitude->whole_rows || latitude->at_hand(latitude->site, hull));
}

static void access_take_box(struct parcc_footprint *footprint, int mode, struct parcc_range hull,
                            long size, int rank, const struct parcc_dim *dims)
{
    struct access_state *state = (struct access_state *)footprint;
    struct parcc_axis all_axes[PARCC_MOST_DIMS], *axes = all_axes;
    int count = mode & PARCC_SOLID ? 0 : parcc_footprint_axes(rank, dims, axes);
    uintptr_t length = mode & PARCC_SOLID ? hull.end - hull.begin : (uintptr_t)size;
    bool sure = mode & PARCC_FULL;
    if (!(state->boxes & (mode & PARCC_HOME ? PARCC_MERGE_BOXES : PARCC_KERNEL_BOXES)))
        return;
    if (mode & PARCC_FOLLOWED) {
        state->latitude->followed = true;
        state->latitude->scattered |= mode & PARCC_FULL & ~state->mode_mask;
        parcc_lines_mark(mode & PARCC_WRITE ? &access_written : &access_read, hull);
        return;
    }
    mode &= state->mode_mask;
    for (; count > 0; axes++, count--) {
        if (axes->stride > length) {
            if (!access_worth_filling(mode, length, axes->stride - length) &&
                !access_too_many(axes, count) &&
                !access_takes_rows(state->latitude, mode, hull, length, axes->stride))
                break;
            mode &= ~PARCC_FULL;
        }
        length += axes->stride * axes->steps;
    }
    if ((mode & (PARCC_WRITE | PARCC_FULL)) == PARCC_WRITE &&
        access_adopts(state->latitude, sure, hull))
        mode |= PARCC_READ | PARCC_FULL;
    access_add_rows(state->access, mode, hull, length, axes, count);
}

PARCC_SHARED void parcc_access_clear(struct parcc_access *access)
{
    access->needed.ranges.count = access->partial.ranges.count = access->full.ranges.count = 0;
    access->needed.panels.count = access->full.panels.count = 0;
}

static void access_evaluate(struct access_state *state, parcc_footprint_fn *function,
                            const void *context, struct parcc_cursor cursor)
{
    struct parcc_run runs[ACCESS_MOST_RUNS], run, hull = {0, 0};
    long i, count = 0, iterations = 0;
    for (; function && parcc_cursor_next(&cursor, &run); count++) {
        hull.first = count ? PARCC_MIN(hull.first, run.first) : run.first;
        hull.end = count ? PARCC_MAX(hull.end, run.end) : run.end;
        iterations += run.end - run.first;
        runs[count % ACCESS_MOST_RUNS] = run;
    }
    if (count > ACCESS_MOST_RUNS || (count > 0 && iterations == hull.end - hull.first)) {
        state->mode_mask = iterations == hull.end - hull.first ? ~0 : ~PARCC_FULL;
        runs[0] = hull;
        count = 1;
    }
    for (i = 0; i < count; i++)
        function(context, runs[i].first, runs[i].end, &state->footprint);
}

PARCC_SHARED void parcc_access_add(struct parcc_access *access, parcc_footprint_fn *function,
                                   const void *context, struct parcc_cursor cursor,
                                   enum parcc_boxes boxes)
{
    struct parcc_latitude none = {0};
    struct access_state state = {{.take_box = access_take_box}, access, boxes, ~0, &none};
    access_evaluate(&state, function, context, cursor);
}

PARCC_SHARED void parcc_access_add_freely(struct parcc_access *access, parcc_footprint_fn *function,
                                          const void *context, struct parcc_cursor cursor,
                                          struct parcc_latitude *latitude)
{
    struct access_state state = {{.take_box = access_take_box, .exact = latitude->exact},
                                 access,
                                 PARCC_KERNEL_BOXES,
                                 ~0,
                                 latitude};
    access_evaluate(&state, function, context, cursor);
    parcc_lines_take(&access_read, &access->needed.ranges);
    if (access_written.count > 0) {
        parcc_spans *full = &access->full.ranges;
        parcc_lines_take(&access_written, full);
        latitude->scattered |= full->count > parcc_spans_bytes(full) / ACCESS_SHORT_RANGE;
    }
}

PARCC_SHARED void parcc_keep_mapped(parcc_spans *set)
{
    static parcc_spans mapped;
    struct parcc_mapping mapping;
    uintptr_t at = 0;
    long i;
    mapped.count = 0;
    for (i = 0; i < set->count; i++) {
        at = PARCC_MAX(at, set->items[i].begin);
        for (; at < set->items[i].end && parcc_memory_mapping(at, &mapping); at = mapping.range.end)
            if (mapping.access & PARCC_READABLE)
                parcc_spans_add(&mapped, PARCC_MAX(at, mapping.range.begin), mapping.range.end);
    }
    parcc_spans_intersect(set, &mapped);
}

/* A panel takes longer to plan than a range, so those within one are dropped. */
static void access_normalize(struct parcc_bytes *bytes)
{
    long i, kept = 0;
    parcc_spans_normalize(&bytes->ranges);
    for (i = 0; i < bytes->panels.count; i++)
        if (!parcc_spans_hold(&bytes->ranges, parcc_panel_hull(bytes->panels.items[i])))
            bytes->panels.items[kept++] = bytes->panels.items[i];
    bytes->panels.count = kept;
}

/* A full write to unmapped memory is left in, to crash as the sequential program would. */
PARCC_SHARED void parcc_access_finish(struct parcc_access *access)
{
    parcc_spans *needed = &access->needed.ranges, *partial = &access->partial.ranges;
    access_normalize(&access->needed);
    access_normalize(&access->full);
    parcc_keep_mapped(needed);
    if (partial->count == 0)
        return;
    parcc_spans_normalize(partial);
    parcc_keep_mapped(partial);
    parcc_bytes_unfold(&access->full);
    parcc_spans_subtract(partial, &access->full.ranges);
    parcc_spans_unite(needed, partial);
}

PARCC_SHARED void parcc_access_unfold(struct parcc_access *access)
{
    parcc_bytes_unfold(&access->needed);
    parcc_bytes_unfold(&access->full);
}

PARCC_SHARED void parcc_access_find(struct parcc_access *access, parcc_footprint_fn *function,
                                    const void *context, struct parcc_cursor cursor,
                                    enum parcc_boxes boxes)
{
    parcc_access_clear(access);
    parcc_access_add(access, function, context, cursor, boxes);
    parcc_access_finish(access);
}
