/* Memory is cut into bands at the edges of every range, panel, segment and fold, so that each of
 * those covers a band wholly or not at all. If all that cover a band repeat with one period, it
 * becomes a fold. Otherwise it is written out, row by row. */
#include "itermap/fold.h"

#define FOLD_MIXED UINTPTR_MAX /* as a period */

struct fold_band {
    uintptr_t end, begin, period;
    const struct parcc_fold *within; /* in the old map, or null */
};

static struct {
    parcc_spans edges; /* as empty ranges */
    PARCC_VECTOR(struct fold_band) bands;
    struct parcc_directory directory;           /* the stretch, as it will be */
    PARCC_VECTOR(struct parcc_access) accesses; /* never shrinks, so that they keep their memory */
} fold_work;

static void fold_add_edge(uintptr_t edge)
{
    *PARCC_PUSH(fold_work.edges) = (struct parcc_range){edge, edge};
}

static void fold_add_edges(const struct parcc_bytes *bytes)
{
    long i;
    for (i = 0; i < bytes->ranges.count + bytes->panels.count; i++) {
        struct parcc_range hull = parcc_panel_hull(parcc_bytes_item(bytes, i));
        fold_add_edge(hull.begin);
        fold_add_edge(hull.end);
    }
}

static void fold_add_segments(const struct parcc_directory *directory, uintptr_t begin,
                              uintptr_t end)
{
    const struct parcc_segment *segment = PARCC_FIND_BY_END(directory->segments, 0, begin);
    for (fold_add_edge(begin); segment->end < end; segment++)
        fold_add_edge(segment->end);
    fold_add_edge(end);
}

/* Segments within a fold are its pattern, and cut nothing. */
static void fold_add_map(const struct parcc_directory *directory,
                         const struct parcc_stretch *stretch)
{
    uintptr_t at = stretch->range.begin;
    long i;
    for (i = stretch->first_fold; i < stretch->end_fold; at = directory->folds.items[i++].end)
        fold_add_segments(directory, at, directory->folds.items[i].begin);
    fold_add_segments(directory, at, stretch->range.end);
}

static void fold_cut_bands(void)
{
    const struct parcc_range *edges;
    long i;
    parcc_spans_sort(&fold_work.edges);
    edges = fold_work.edges.items;
    for (fold_work.bands.count = 0, i = 1; i < fold_work.edges.count; i++)
        if (edges[i].begin > edges[i - 1].begin)
            *PARCC_PUSH(fold_work.bands) =
                (struct fold_band){edges[i].begin, edges[i - 1].begin, 0, NULL};
}

#define PARCC_EACH_BAND(band, range)                                                               \
    for ((band) = PARCC_FIND_BY_END(fold_work.bands, 0, (range).begin);                            \
         (band) < fold_work.bands.items + fold_work.bands.count && (band)->end <= (range).end;     \
         (band)++)

static void fold_note_fold(const struct parcc_fold *fold)
{
    struct fold_band *band;
    PARCC_EACH_BAND (band, *fold)
        *band = (struct fold_band){band->end, band->begin, fold->period, fold};
}

static void fold_note_panels(const parcc_panels *panels)
{
    struct fold_band *band;
    long i;
    for (i = 0; i < panels->count; i++) {
        struct parcc_range hull = parcc_panel_hull(panels->items[i]);
        uintptr_t stride = panels->items[i].stride;
        PARCC_EACH_BAND (band, hull)
            band->period = !band->period || band->period == stride ? stride : FOLD_MIXED;
    }
}

/* The first period of a band that folds, and all of any other. */
static struct parcc_range fold_shown(const struct fold_band *band)
{
    bool folds = band->period && band->period <= (band->end - band->begin) / 2;
    return (struct parcc_range){band->begin, folds ? band->begin + band->period : band->end};
}

/* Goes round the old pattern for as long as the band is shown. */
static void fold_copy_band(const struct parcc_directory *from, const struct fold_band *band)
{
    struct parcc_directory *to = &fold_work.directory;
    struct parcc_fold old =
        band->within ? *band->within
                     : (struct parcc_fold){band->end, band->begin, band->end - band->begin};
    uintptr_t shift = (band->begin - old.begin) / old.period * old.period;
    uintptr_t shown = fold_shown(band).end, end = band->begin;
    if (shown < band->end)
        *PARCC_PUSH(to->folds) = (struct parcc_fold){band->end, band->begin, band->period};
    for (; end < shown; shift += old.period) {
        const struct parcc_segment *segment = PARCC_FIND_BY_END(from->segments, 0, end - shift);
        for (; end < shown && end - shift < old.begin + old.period; segment++) {
            end = PARCC_MIN(segment->end, old.begin + old.period) + shift;
            *PARCC_PUSH(to->segments) = (struct parcc_segment){end < shown ? end : band->end,
                                                               segment->source, segment->holders};
        }
    }
}

static void fold_bytes(struct parcc_bytes *to, const struct parcc_bytes *from)
{
    const struct fold_band *band;
    long i;
    parcc_spans_copy(&to->ranges, &from->ranges);
    for (i = 0; i < from->panels.count; i++) {
        struct parcc_range hull = parcc_panel_hull(from->panels.items[i]);
        PARCC_EACH_BAND (band, hull)
            parcc_panel_unfold(from->panels.items[i], fold_shown(band), &to->ranges);
    }
    if (from->panels.count)
        parcc_spans_normalize(&to->ranges);
}

static void fold_find_bands(const struct parcc_directory *directory,
                            const struct parcc_access *accesses, long count,
                            const struct parcc_stretch *stretch)
{
    long i;
    fold_work.edges.count = 0;
    fold_add_map(directory, stretch);
    for (i = 0; i < count; i++) {
        fold_add_edges(&accesses[i].needed);
        fold_add_edges(&accesses[i].partial);
        fold_add_edges(&accesses[i].full);
    }
    fold_cut_bands();
    for (i = stretch->first_fold; i < stretch->end_fold; i++)
        fold_note_fold(&directory->folds.items[i]);
    for (i = 0; i < count; i++) {
        fold_note_panels(&accesses[i].needed.panels);
        fold_note_panels(&accesses[i].full.panels);
    }
}

/* The segment before the stretch is cut short at it, and that after it begins late. */
static void fold_rewrite_map(struct parcc_directory *directory, struct parcc_stretch *stretch)
{
    struct parcc_directory *part = &fold_work.directory;
    struct parcc_range range = stretch->range;
    const struct parcc_segment *first =
        PARCC_FIND_BY_END(directory->segments, 0, range.begin - (range.begin > 0));
    long i, from = first - directory->segments.items;
    long to = PARCC_FIND_BY_END(directory->segments, from, range.end) - directory->segments.items;
    part->segments.count = part->folds.count = 0;
    if (range.begin > 0)
        *PARCC_PUSH(part->segments) =
            (struct parcc_segment){range.begin, first->source, first->holders};
    for (i = 0; i < fold_work.bands.count; i++)
        fold_copy_band(directory, &fold_work.bands.items[i]);
    PARCC_SPLICE(directory->segments, from, to, part->segments);
    PARCC_SPLICE(directory->folds, stretch->first_fold, stretch->end_fold, part->folds);
    stretch->end_fold = stretch->first_fold + part->folds.count;
}

static void fold_widen(struct parcc_range *range, const struct parcc_bytes *bytes)
{
    const parcc_spans *ranges = &bytes->ranges;
    long i;
    if (ranges->count)
        parcc_range_widen(range, (struct parcc_range){ranges->items->begin,
                                                      ranges->items[ranges->count - 1].end});
    for (i = 0; i < bytes->panels.count; i++)
        parcc_range_widen(range, parcc_panel_hull(bytes->panels.items[i]));
}

/* Returns whether there is any panel or fold in it. */
static bool fold_find_stretch(const struct parcc_directory *directory,
                              const struct parcc_access *accesses, long count,
                              struct parcc_stretch *stretch)
{
    struct parcc_range range = PARCC_NO_RANGE;
    long i, panels = 0;
    for (i = 0; i < count; i++) {
        fold_widen(&range, &accesses[i].needed);
        fold_widen(&range, &accesses[i].partial);
        fold_widen(&range, &accesses[i].full);
        panels += accesses[i].needed.panels.count + accesses[i].full.panels.count;
    }
    range = range.begin < range.end ? parcc_directory_widen(directory, range)
                                    : (struct parcc_range){0, 0};
    *stretch = (struct parcc_stretch){range, parcc_directory_next_fold(directory, range.begin),
                                      parcc_directory_next_fold(directory, range.end)};
    return panels > 0 || stretch->first_fold < stretch->end_fold;
}

PARCC_SHARED const struct parcc_access *parcc_fold(struct parcc_directory *directory,
                                                   const struct parcc_access *accesses, long count,
                                                   struct parcc_stretch *stretch)
{
    long i;
    if (!fold_find_stretch(directory, accesses, count, stretch))
        return accesses;
    fold_find_bands(directory, accesses, count, stretch);
    fold_rewrite_map(directory, stretch);
    while (fold_work.accesses.count < count)
        memset(PARCC_PUSH(fold_work.accesses), 0, sizeof *accesses);
    for (i = 0; i < count; i++) {
        fold_bytes(&fold_work.accesses.items[i].needed, &accesses[i].needed);
        fold_bytes(&fold_work.accesses.items[i].partial, &accesses[i].partial);
        fold_bytes(&fold_work.accesses.items[i].full, &accesses[i].full);
    }
    return fold_work.accesses.items;
}
