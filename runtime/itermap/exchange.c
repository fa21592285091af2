/* While the map is open, the stretch of it that the accesses span is cut into cells at their edges,
 * so that each cell is either wholly inside an access or wholly outside. */
#include "itermap/exchange.h"

#include "itermap/fold.h"

struct exchange_cell {
    struct parcc_segment segment;
    struct parcc_siteset wanted;
    int written; /* the number of the last exchange that did so, from 1 */
};

static struct {
    struct parcc_directory *directory;
    const struct parcc_access *accesses; /* as folded */
    struct parcc_stretch stretch;
    int sites, made;
    PARCC_VECTOR(uintptr_t) edges;
    PARCC_VECTOR(struct exchange_cell) cells;
    long first, end; /* the segments that the cells stand for */
    uintptr_t begin;
} exchange_work;

/* The edges from `first` on are two ascending runs. Makes them one, without repeats. */
static void exchange_merge_edges(long first, long middle)
{
    static PARCC_VECTOR(uintptr_t) left;
    uintptr_t *edges = exchange_work.edges.items;
    long i = 0, j = middle, end = exchange_work.edges.count, count = middle - first;
    if (count == 0 || middle == end || edges[middle - 1] < edges[middle])
        return;
    PARCC_RESERVE(left, count);
    memcpy(left.items, edges + first, count * sizeof *edges);
    while (i < count || j < end) {
        uintptr_t a = i < count ? left.items[i] : UINTPTR_MAX, b = j < end ? edges[j] : UINTPTR_MAX;
        edges[first++] = PARCC_MIN(a, b);
        i += a <= b;
        j += b <= a;
    }
    exchange_work.edges.count = first;
}

static void exchange_merge_set(long first, const parcc_spans *set)
{
    long middle = exchange_work.edges.count;
    PARCC_RESERVE(exchange_work.edges, middle + 2 * set->count);
    if (set->count)
        memcpy(exchange_work.edges.items + middle, set->items, set->count * sizeof *set->items);
    exchange_work.edges.count += 2 * set->count;
    exchange_merge_edges(first, middle);
}

/* Appends the accesses' edges in order. Sites share most of theirs, so merging early keeps them
 * few. */
static void exchange_add_edges(const struct parcc_access *accesses, long count)
{
    long first = exchange_work.edges.count, middle;
    if (count == 1) {
        exchange_merge_set(first, &accesses->needed.ranges);
        exchange_merge_set(first, &accesses->partial.ranges);
        exchange_merge_set(first, &accesses->full.ranges);
        return;
    }
    exchange_add_edges(accesses, count / 2);
    middle = exchange_work.edges.count;
    exchange_add_edges(accesses + count / 2, count - count / 2);
    exchange_merge_edges(first, middle);
}

/* Cells also end where a fold's first period does. */
static void exchange_add_folds(const struct parcc_directory *directory,
                               const struct parcc_stretch *stretch)
{
    long i, middle = exchange_work.edges.count;
    for (i = stretch->first_fold; i < stretch->end_fold; i++)
        *PARCC_PUSH(exchange_work.edges) =
            directory->folds.items[i].begin + directory->folds.items[i].period;
    exchange_merge_edges(0, middle);
}

static void exchange_add_cell(const struct parcc_segment *segment, uintptr_t end)
{
    long count = exchange_work.cells.count;
    if (end > (count ? exchange_work.cells.items[count - 1].segment.end : exchange_work.begin))
        *PARCC_PUSH(exchange_work.cells) = (struct exchange_cell){
            .segment = {end, segment->source, segment->holders}, .written = -1};
}

/* The stretch takes in a byte more on each side, which what is written may come to join. */
static void exchange_cut_cells(const struct parcc_directory *directory, struct parcc_range range)
{
    const struct parcc_segment *all = directory->segments.items;
    const struct parcc_segment *segment =
        PARCC_FIND_BY_END(directory->segments, 0, range.begin - (range.begin > 0));
    const struct parcc_segment *last =
        PARCC_FIND_BY_END(directory->segments, segment - all, range.end);
    const uintptr_t *edge = exchange_work.edges.items;
    long count = exchange_work.edges.count;
    exchange_work.first = segment - all;
    exchange_work.end = last + 1 - all;
    exchange_work.begin = exchange_work.first ? segment[-1].end : 0;
    for (exchange_work.cells.count = 0; segment <= last; segment++) {
        for (; count > 0 && *edge < segment->end; count--)
            exchange_add_cell(segment, *edge++);
        exchange_add_cell(segment, segment->end);
    }
}

PARCC_SHARED void parcc_exchange_open(struct parcc_directory *directory,
                                      const struct parcc_access *accesses, int exchanges, int sites)
{
    long count = (long)exchanges * sites;
    exchange_work.directory = directory;
    exchange_work.accesses = parcc_fold(directory, accesses, count, &exchange_work.stretch);
    exchange_work.sites = sites;
    exchange_work.edges.count = exchange_work.made = 0;
    exchange_add_edges(exchange_work.accesses, count);
    exchange_add_folds(directory, &exchange_work.stretch);
    exchange_cut_cells(directory, exchange_work.stretch.range);
}

static void exchange_visit(const struct parcc_bytes *bytes, int site,
                           void (*action)(struct exchange_cell *cell, int site))
{
    struct exchange_cell *cell = exchange_work.cells.items;
    long i;
    for (i = 0; i < bytes->ranges.count; i++) {
        struct parcc_range range = bytes->ranges.items[i];
        cell =
            PARCC_FIND_BY_END(exchange_work.cells, cell - exchange_work.cells.items, range.begin);
        do
            action(cell, site);
        while (cell++->segment.end < range.end);
    }
}

static void exchange_want(struct exchange_cell *cell, int site)
{
    if (!parcc_siteset_has(&cell->segment.holders, site))
        parcc_siteset_add(&cell->wanted, site);
}

/* The writer's copy stays current, unless another site may write the cell too. */
static void exchange_may_write(struct exchange_cell *cell, int site)
{
    bool keeps = parcc_siteset_has(&cell->segment.holders, site);
    cell->segment.source = 0;
    cell->segment.holders = parcc_siteset_of(0);
    if (keeps)
        parcc_siteset_add(&cell->segment.holders, site);
    cell->written = exchange_work.made;
}

static void exchange_write(struct exchange_cell *cell, int site)
{
    cell->segment.source = site;
    cell->segment.holders = parcc_siteset_of(site);
    cell->written = exchange_work.made;
}

/* The fold that holds an address, or null. Addresses ascend while `next` is kept. */
static const struct parcc_fold *exchange_fold_at(uintptr_t address, long *next)
{
    const struct parcc_fold *folds = exchange_work.directory->folds.items;
    long count = exchange_work.stretch.end_fold;
    while (*next < count && folds[*next].end <= address)
        ++*next;
    return *next < count && folds[*next].begin <= address ? &folds[*next] : NULL;
}

/* What flows in a fold's first period flows in the others, of which the last may be cut short. */
static void exchange_add_flow(parcc_flows *flows, struct parcc_flow flow,
                              const struct parcc_fold *fold)
{
    struct parcc_range row = flow.bytes.first;
    if (!fold) {
        *PARCC_PUSH(*flows) = flow;
    } else if (row.begin < fold->begin + fold->period) {
        flow.bytes =
            (struct parcc_panel){row, fold->period, (fold->end - row.end) / fold->period + 1};
        *PARCC_PUSH(*flows) = flow;
        row = (struct parcc_range){row.begin + flow.bytes.rows * fold->period, fold->end};
        flow.bytes = PARCC_ONE_ROW(row);
        if (row.begin < row.end)
            *PARCC_PUSH(*flows) = flow;
    }
}

static void exchange_supply(parcc_flows *flows)
{
    struct exchange_cell *cell = exchange_work.cells.items, *end = cell + exchange_work.cells.count;
    struct parcc_range range = {exchange_work.begin, 0};
    long next_fold = exchange_work.stretch.first_fold;
    int word;
    for (flows->count = 0; cell < end; range.begin = cell++->segment.end) {
        if (parcc_siteset_next(&cell->wanted, 0) == PARCC_MOST_SITES)
            continue;
        range.end = cell->segment.end;
        exchange_add_flow(flows,
                          (struct parcc_flow){PARCC_ONE_ROW(range), (int)cell->segment.source,
                                              cell->written == exchange_work.made - 1,
                                              cell->wanted},
                          exchange_fold_at(range.begin, &next_fold));
        for (word = 0; word < PARCC_LENGTH(cell->wanted.words); word++) {
            cell->segment.holders.words[word] |= cell->wanted.words[word];
            cell->wanted.words[word] = 0;
        }
    }
}

/* A box that one site may write can overlap one that another surely writes, so those come last. */
PARCC_SHARED void parcc_exchange_next(parcc_flows *flows)
{
    int site, sites = exchange_work.sites;
    const struct parcc_access *accesses =
        exchange_work.accesses + (long)exchange_work.made++ * sites;
    for (site = 0; site < sites; site++)
        exchange_visit(&accesses[site].needed, site, exchange_want);
    exchange_supply(flows);
    for (site = 0; site < sites; site++)
        exchange_visit(&accesses[site].partial, site, exchange_may_write);
    for (site = 0; site < sites; site++)
        exchange_visit(&accesses[site].full, site, exchange_write);
}

PARCC_SHARED void parcc_exchange_lacking(const struct parcc_directory *directory,
                                         const struct parcc_access *accesses, int exchanges,
                                         int sites, parcc_flows *flows)
{
    static struct parcc_directory copy;
    int i;
    parcc_directory_copy(&copy, directory);
    parcc_exchange_open(&copy, accesses, exchanges, sites);
    for (i = 0; i < exchanges * sites; i++) {
        exchange_visit(&exchange_work.accesses[i].needed, i % sites, exchange_want);
        exchange_visit(&exchange_work.accesses[i].full, i % sites, exchange_want);
    }
    exchange_supply(flows);
}

static bool exchange_are_alike(const struct parcc_segment *a, const struct parcc_segment *b)
{
    return a->source == b->source && memcmp(&a->holders, &b->holders, sizeof a->holders) == 0;
}

/* Joins each cell to the one before, if they are alike or it lies past a fold's first period. */
static void exchange_join_cells(struct parcc_directory *part)
{
    const struct exchange_cell *cells = exchange_work.cells.items;
    long i, next_fold = exchange_work.stretch.first_fold;
    struct parcc_segment *last;
    PARCC_RESERVE(part->segments, exchange_work.cells.count);
    *(last = part->segments.items) = cells->segment;
    for (i = 1; i < exchange_work.cells.count; i++) {
        const struct parcc_fold *fold = exchange_fold_at(last->end, &next_fold);
        if ((fold && last->end >= fold->begin + fold->period) ||
            exchange_are_alike(last, &cells[i].segment))
            last->end = cells[i].segment.end;
        else
            *++last = cells[i].segment;
    }
    part->segments.count = last + 1 - part->segments.items;
}

/* A fold with one state throughout is no longer needed. */
PARCC_SHARED void parcc_exchange_close(void)
{
    static struct parcc_directory part;
    struct parcc_directory *directory = exchange_work.directory;
    const struct parcc_stretch *stretch = &exchange_work.stretch;
    long i;
    exchange_join_cells(&part);
    for (part.folds.count = 0, i = stretch->first_fold; i < stretch->end_fold; i++) {
        struct parcc_fold fold = directory->folds.items[i];
        if (PARCC_FIND_BY_END(part.segments, 0, fold.begin)->end < fold.end)
            *PARCC_PUSH(part.folds) = fold;
    }
    PARCC_SPLICE(directory->segments, exchange_work.first, exchange_work.end, part.segments);
    PARCC_SPLICE(directory->folds, stretch->first_fold, stretch->end_fold, part.folds);
}
