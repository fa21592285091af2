/* Memory is cut into bands at the edges of every range, panel, segment and fold, so that each of
 * those covers a band wholly or not at all. If all that cover a band repeat with one period, it
 * becomes a fold. Otherwise it is written out, row by row. */
#include "itermap/fold.h"

#define FOLD_MIXED UINTPTR_MAX /* as a period */

struct fold_band {
    uintptr_t end, begin, period;
};

static struct {
    parcc_spans edges; /* as empty ranges */
    PARCC_VECTOR(struct fold_band) bands;
    struct parcc_directory directory;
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

/* Segments within a fold are its pattern, and cut nothing. */
static void fold_add_directory_edges(const struct parcc_directory *directory)
{
    const struct parcc_segment *segment = directory->segments.items;
    long i;
    for (i = 0; i < directory->folds.count; i++) {
        const struct parcc_fold *fold = &directory->folds.items[i];
        for (; segment->end < fold->end; segment++)
            if (segment->end < fold->begin)
                fold_add_edge(segment->end);
        fold_add_edge(fold->begin);
        fold_add_edge(fold->end);
    }
    for (; segment < directory->segments.items + directory->segments.count; segment++)
        fold_add_edge(segment->end);
}

static void fold_cut_bands(void)
{
    uintptr_t begin = 0;
    long i;
    parcc_spans_sort(&fold_work.edges);
    for (fold_work.bands.count = i = 0; i < fold_work.edges.count; i++) {
        uintptr_t end = fold_work.edges.items[i].begin;
        if (end > begin)
            *PARCC_PUSH(fold_work.bands) = (struct fold_band){end, begin, 0};
        begin = end;
    }
}

#define PARCC_EACH_BAND(band, range)                                                               \
    for ((band) = PARCC_FIND_BY_END(fold_work.bands, 0, (range).begin);                            \
         (band)->end <= (range).end; (band)++)

static void fold_note_period(struct parcc_range range, uintptr_t period)
{
    struct fold_band *band;
    PARCC_EACH_BAND (band, range)
        band->period = !band->period || band->period == period ? period : FOLD_MIXED;
}

static void fold_note_strides(const struct parcc_bytes *bytes)
{
    long i;
    for (i = 0; i < bytes->panels.count; i++)
        fold_note_period(parcc_panel_hull(bytes->panels.items[i]), bytes->panels.items[i].stride);
}

/* The first period of a band that folds, and all of any other. */
static struct parcc_range fold_shown(const struct fold_band *band)
{
    bool folds = band->period && band->period <= (band->end - band->begin) / 2;
    return (struct parcc_range){band->begin, folds ? band->begin + band->period : band->end};
}

static void fold_copy_band(const struct parcc_directory *from, const struct fold_band *band)
{
    struct parcc_directory *to = &fold_work.directory;
    struct parcc_range shown = fold_shown(band);
    if (shown.end < band->end)
        *PARCC_PUSH(to->folds) = (struct parcc_fold){band->end, band->begin, band->period};
    while (shown.begin < shown.end) {
        struct parcc_segment segment = parcc_directory_at(from, shown.begin);
        shown.begin = segment.end = segment.end < shown.end ? segment.end : band->end;
        *PARCC_PUSH(to->segments) = segment;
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
                            const struct parcc_access *accesses, long count)
{
    long i;
    fold_work.edges.count = 0;
    fold_add_directory_edges(directory);
    for (i = 0; i < count; i++) {
        fold_add_edges(&accesses[i].needed);
        fold_add_edges(&accesses[i].partial);
        fold_add_edges(&accesses[i].full);
    }
    fold_cut_bands();
    for (i = 0; i < directory->folds.count; i++) {
        const struct parcc_fold *fold = &directory->folds.items[i];
        fold_note_period((struct parcc_range){fold->begin, fold->end}, fold->period);
    }
    for (i = 0; i < count; i++) {
        fold_note_strides(&accesses[i].needed);
        fold_note_strides(&accesses[i].full);
    }
}

PARCC_SHARED void parcc_fold(const struct parcc_directory **directory,
                             const struct parcc_access **accesses, long count)
{
    const struct parcc_access *from = *accesses;
    long i = 0;
    while (i < count && !from[i].needed.panels.count && !from[i].full.panels.count)
        i++;
    if (i == count && !(*directory)->folds.count)
        return;
    fold_find_bands(*directory, from, count);
    fold_work.directory.segments.count = fold_work.directory.folds.count = 0;
    for (i = 0; i < fold_work.bands.count; i++)
        fold_copy_band(*directory, &fold_work.bands.items[i]);
    while (fold_work.accesses.count < count)
        memset(PARCC_PUSH(fold_work.accesses), 0, sizeof *from);
    for (i = 0; i < count; i++) {
        fold_bytes(&fold_work.accesses.items[i].needed, &from[i].needed);
        fold_bytes(&fold_work.accesses.items[i].partial, &from[i].partial);
        fold_bytes(&fold_work.accesses.items[i].full, &from[i].full);
    }
    *directory = &fold_work.directory;
    *accesses = fold_work.accesses.items;
}
