/* Questions about the map. Only an exchange changes it. */
#include "itermap/directory.h"

PARCC_SHARED void parcc_directory_reset(struct parcc_directory *directory)
{
    directory->segments.count = directory->folds.count = 0;
    *PARCC_PUSH(directory->segments) = (struct parcc_segment){UINTPTR_MAX, 0, parcc_siteset_of(0)};
}

PARCC_SHARED void parcc_directory_copy(struct parcc_directory *directory,
                                       const struct parcc_directory *other)
{
    directory->segments.count = directory->folds.count = 0;
    PARCC_APPEND(directory->segments, other->segments);
    PARCC_APPEND(directory->folds, other->folds);
}

#define DIRECTORY_SAME(a, b)                                                                       \
    ((a).count == (b).count &&                                                                     \
     (!(a).count || memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0))

PARCC_SHARED bool parcc_directory_equals(const struct parcc_directory *a,
                                         const struct parcc_directory *b)
{
    return DIRECTORY_SAME(a->folds, b->folds) && DIRECTORY_SAME(a->segments, b->segments);
}

PARCC_SHARED long parcc_directory_next_fold(const struct parcc_directory *directory,
                                            uintptr_t address)
{
    long count = directory->folds.count;
    if (count == 0 || directory->folds.items[count - 1].end <= address)
        return count;
    return PARCC_FIND_BY_END(directory->folds, 0, address) - directory->folds.items;
}

PARCC_SHARED struct parcc_range parcc_directory_widen(const struct parcc_directory *directory,
                                                      struct parcc_range range)
{
    const struct parcc_fold *folds = directory->folds.items;
    long first = parcc_directory_next_fold(directory, range.begin);
    long last = parcc_directory_next_fold(directory, range.end - 1);
    if (first < directory->folds.count)
        range.begin = PARCC_MIN(range.begin, folds[first].begin);
    if (last < directory->folds.count && folds[last].begin < range.end)
        range.end = folds[last].end;
    return range;
}

PARCC_SHARED long parcc_directory_away(const struct parcc_directory *directory, parcc_spans *away)
{
    const struct parcc_segment *segment = directory->segments.items;
    uintptr_t begin = 0, counted = 0;
    long bytes = 0;
    for (; begin < UINTPTR_MAX; begin = segment++->end) {
        struct parcc_range range = {begin, segment->end};
        if (parcc_siteset_has(&segment->holders, 0) || range.end <= counted)
            continue;
        range = parcc_directory_widen(directory, range);
        bytes += (long)(range.end - PARCC_MAX(range.begin, counted));
        counted = range.end;
        if (away)
            parcc_spans_add(away, range.begin, range.end);
    }
    return bytes;
}

static bool directory_held(const struct parcc_directory *directory, int site,
                           struct parcc_range range, bool alone)
{
    struct parcc_siteset only = parcc_siteset_of(site);
    const struct parcc_segment *segment;
    range = parcc_directory_widen(directory, range);
    for (segment = PARCC_FIND_BY_END(directory->segments, 0, range.begin); range.begin < range.end;
         range.begin = segment++->end)
        if (alone ? memcmp(&segment->holders, &only, sizeof only) != 0
                  : !parcc_siteset_has(&segment->holders, site))
            return false;
    return true;
}

PARCC_SHARED bool parcc_directory_holds(const struct parcc_directory *directory, int site,
                                        struct parcc_range range)
{
    return directory_held(directory, site, range, false);
}

static bool directory_at_home(const struct parcc_directory *directory,
                              const struct parcc_bytes *bytes, bool alone)
{
    long i;
    for (i = 0; i < bytes->ranges.count; i++)
        if (!directory_held(directory, 0, bytes->ranges.items[i], alone))
            return false;
    for (i = 0; i < bytes->panels.count; i++)
        if (!directory_held(directory, 0, parcc_panel_hull(bytes->panels.items[i]), alone))
            return false;
    return true;
}

PARCC_SHARED bool parcc_directory_allows(const struct parcc_directory *directory,
                                         const struct parcc_access *access)
{
    return directory_at_home(directory, &access->needed, false) &&
           directory_at_home(directory, &access->partial, true) &&
           directory_at_home(directory, &access->full, true);
}
