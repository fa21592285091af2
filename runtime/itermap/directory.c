/* While the map is open, the stretch of it that the accesses span is cut into cells at their edges,
 * so that each cell is either wholly inside an access or wholly outside. */
#include "itermap/directory.h"

struct directory_cell {
    struct parcc_segment segment;
    struct parcc_group wanted;
    int written; /* the number of the last exchange that did so, from 1 */
};

static struct {
    PARCC_VECTOR(struct directory_cell) cells;
    PARCC_VECTOR(uintptr_t) edges;
    long first, end; /* the segments that the cells stand for */
    uintptr_t begin;
    int exchange;
} directory_work;

PARCC_SHARED int parcc_group_next(const struct parcc_group *group, int site)
{
    for (; site < PARCC_MOST_SITES; site = (site | 63) + 1) {
        uint64_t rest = group->words[site / 64] >> site % 64;
        if (rest)
            return site + __builtin_ctzl(rest);
    }
    return PARCC_MOST_SITES;
}

static bool directory_has(const struct parcc_group *group, int site)
{
    return group->words[site / 64] >> site % 64 & 1;
}

static void directory_add(struct parcc_group *group, int site)
{
    group->words[site / 64] |= (uint64_t)1 << site % 64;
}

static struct parcc_group directory_only(int site)
{
    struct parcc_group group = {{0}};
    directory_add(&group, site);
    return group;
}

PARCC_SHARED void parcc_directory_reset(parcc_directory *directory)
{
    directory->count = 0;
    *PARCC_PUSH(*directory) = (struct parcc_segment){UINTPTR_MAX, 0, directory_only(0)};
}

/* Items are `size` bytes, and begin as segments. */
static uintptr_t directory_end(const void *items, size_t size, long index)
{
    return ((const struct parcc_segment *)((const char *)items + index * size))->end;
}

/* The index of the item that holds an address, in time logarithmic in its distance from `low`. */
static long directory_search(const void *items, long count, size_t size, long low,
                             uintptr_t address)
{
    long width = 1;
    for (; low + width < count && directory_end(items, size, low + width - 1) <= address;
         width *= 2)
        low += width;
    for (count = PARCC_MIN(width, count - low); count > 1; count -= count / 2)
        low += directory_end(items, size, low + count / 2 - 1) <= address ? count / 2 : 0;
    return low;
}

#define DIRECTORY_FIND(vector, from, address)                                                      \
    ((vector).items +                                                                              \
     directory_search((vector).items, (vector).count, sizeof *(vector).items, from, address))

PARCC_SHARED void parcc_directory_lacking(const parcc_directory *directory, int site,
                                          const parcc_spans *set, parcc_spans *lacking)
{
    long i;
    for (i = 0; i < set->count; i++) {
        struct parcc_range range = set->items[i];
        const struct parcc_segment *segment = DIRECTORY_FIND(*directory, 0, range.begin);
        for (; range.begin < range.end; range.begin = segment++->end)
            if (!directory_has(&segment->holders, site))
                parcc_spans_add(lacking, range.begin, PARCC_MIN(range.end, segment->end));
    }
}

PARCC_SHARED long parcc_directory_away(const parcc_directory *directory, parcc_spans *away)
{
    const struct parcc_segment *segment = directory->items;
    uintptr_t begin = 0;
    long bytes = 0;
    for (; begin < UINTPTR_MAX; begin = segment++->end) {
        if (directory_has(&segment->holders, 0))
            continue;
        bytes += (long)(segment->end - begin);
        if (away)
            parcc_spans_add(away, begin, segment->end);
    }
    return bytes;
}

static bool directory_held(const parcc_directory *directory, int site, struct parcc_range range,
                           bool alone)
{
    const struct parcc_segment *segment = DIRECTORY_FIND(*directory, 0, range.begin);
    struct parcc_group only = directory_only(site);
    for (; range.begin < range.end; range.begin = segment++->end)
        if (alone ? memcmp(&segment->holders, &only, sizeof only) != 0
                  : !directory_has(&segment->holders, site))
            return false;
    return true;
}

PARCC_SHARED bool parcc_directory_holds(const parcc_directory *directory, int site,
                                        struct parcc_range range)
{
    return directory_held(directory, site, range, false);
}

static bool directory_at_home(const parcc_directory *directory, const parcc_spans *set, bool alone)
{
    long i = 0;
    while (i < set->count && directory_held(directory, 0, set->items[i], alone))
        i++;
    return i == set->count;
}

PARCC_SHARED bool parcc_directory_allows(const parcc_directory *directory,
                                         const struct parcc_access *access)
{
    return directory_at_home(directory, &access->needed, false) &&
           directory_at_home(directory, &access->partial, true) &&
           directory_at_home(directory, &access->full, true);
}

/* The edges from `first` on are two ascending runs. Makes them one, without repeats. */
static void directory_merge_edges(long first, long middle)
{
    static PARCC_VECTOR(uintptr_t) left;
    uintptr_t *edges = directory_work.edges.items;
    long i = 0, j = middle, end = directory_work.edges.count, count = middle - first;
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
    directory_work.edges.count = first;
}

static void directory_merge_set(long first, const parcc_spans *set)
{
    long middle = directory_work.edges.count;
    PARCC_RESERVE(directory_work.edges, middle + 2 * set->count);
    if (set->count)
        memcpy(directory_work.edges.items + middle, set->items, set->count * sizeof *set->items);
    directory_work.edges.count += 2 * set->count;
    directory_merge_edges(first, middle);
}

/* Appends the accesses' edges in order. Sites share most of theirs, so merging early keeps them
 * few. */
static void directory_add_edges(const struct parcc_access *accesses, long count)
{
    long first = directory_work.edges.count, middle;
    if (count == 1) {
        directory_merge_set(first, &accesses->needed);
        directory_merge_set(first, &accesses->partial);
        directory_merge_set(first, &accesses->full);
        return;
    }
    directory_add_edges(accesses, count / 2);
    middle = directory_work.edges.count;
    directory_add_edges(accesses + count / 2, count - count / 2);
    directory_merge_edges(first, middle);
}

static void directory_add_cell(const struct parcc_segment *segment, uintptr_t end)
{
    long count = directory_work.cells.count;
    if (end > (count ? directory_work.cells.items[count - 1].segment.end : directory_work.begin))
        *PARCC_PUSH(directory_work.cells) = (struct directory_cell){
            .segment = {end, segment->source, segment->holders}, .written = -1};
}

/* The stretch takes in a byte more on each side, which what is written may come to join. */
PARCC_SHARED void parcc_directory_open(const parcc_directory *directory,
                                       const struct parcc_access *accesses, long count)
{
    const struct parcc_segment *segment = directory->items, *last = segment;
    const uintptr_t *edge;
    directory_work.edges.count = directory_work.cells.count = directory_work.exchange = 0;
    directory_add_edges(accesses, count);
    edge = directory_work.edges.items;
    if ((count = directory_work.edges.count)) {
        segment = DIRECTORY_FIND(*directory, 0, edge[0] - (edge[0] > 0));
        last = DIRECTORY_FIND(*directory, segment - directory->items, edge[count - 1]);
    }
    directory_work.first = segment - directory->items;
    directory_work.end = last + 1 - directory->items;
    directory_work.begin = directory_work.first ? segment[-1].end : 0;
    for (; segment <= last; segment++) {
        for (; count > 0 && *edge < segment->end; count--)
            directory_add_cell(segment, *edge++);
        directory_add_cell(segment, segment->end);
    }
}

static void directory_visit(const parcc_spans *set, int site,
                            void (*action)(struct directory_cell *cell, int site))
{
    struct directory_cell *cell = directory_work.cells.items;
    long i;
    for (i = 0; i < set->count; i++) {
        cell = DIRECTORY_FIND(directory_work.cells, cell - directory_work.cells.items,
                              set->items[i].begin);
        do
            action(cell, site);
        while (cell++->segment.end < set->items[i].end);
    }
}

static void directory_want(struct directory_cell *cell, int site)
{
    if (!directory_has(&cell->segment.holders, site))
        directory_add(&cell->wanted, site);
}

/* The writer's copy stays current, unless another site may write the cell too. */
static void directory_may_write(struct directory_cell *cell, int site)
{
    bool keeps = directory_has(&cell->segment.holders, site);
    cell->segment.source = 0;
    cell->segment.holders = directory_only(0);
    if (keeps)
        directory_add(&cell->segment.holders, site);
    cell->written = directory_work.exchange;
}

static void directory_write(struct directory_cell *cell, int site)
{
    cell->segment.source = site;
    cell->segment.holders = directory_only(site);
    cell->written = directory_work.exchange;
}

static void directory_supply(parcc_flows *flows)
{
    struct directory_cell *cell = directory_work.cells.items,
                          *end = cell + directory_work.cells.count;
    uintptr_t begin = directory_work.begin;
    int word;
    for (flows->count = 0; cell < end; begin = cell++->segment.end) {
        if (parcc_group_next(&cell->wanted, 0) == PARCC_MOST_SITES)
            continue;
        *PARCC_PUSH(*flows) = (struct parcc_flow){{begin, cell->segment.end},
                                                  (int)cell->segment.source,
                                                  cell->written == directory_work.exchange - 1,
                                                  cell->wanted};
        for (word = 0; word < PARCC_LENGTH(cell->wanted.words); word++) {
            cell->segment.holders.words[word] |= cell->wanted.words[word];
            cell->wanted.words[word] = 0;
        }
    }
}

/* A box that one site may write can overlap one that another surely writes, so those come last. */
PARCC_SHARED void parcc_directory_exchange(const struct parcc_access *accesses, int sites,
                                           parcc_flows *flows)
{
    int site;
    directory_work.exchange++;
    for (site = 0; site < sites; site++)
        directory_visit(&accesses[site].needed, site, directory_want);
    directory_supply(flows);
    for (site = 0; site < sites; site++)
        directory_visit(&accesses[site].partial, site, directory_may_write);
    for (site = 0; site < sites; site++)
        directory_visit(&accesses[site].full, site, directory_write);
}

/* Joins neighbouring cells that are alike, and returns how many are left. */
static long directory_join_cells(void)
{
    struct directory_cell *cells = directory_work.cells.items;
    long i, last = 0;
    for (i = 1; i < directory_work.cells.count; i++) {
        const struct parcc_segment *left = &cells[last].segment, *right = &cells[i].segment;
        last += left->source != right->source ||
                memcmp(&left->holders, &right->holders, sizeof left->holders) != 0;
        cells[last].segment = *right;
    }
    return last + 1;
}

PARCC_SHARED void parcc_directory_close(parcc_directory *directory)
{
    long i, count = directory_join_cells(), first = directory_work.first;
    long after = directory->count - directory_work.end;
    PARCC_RESERVE(*directory, first + count + after);
    memmove(directory->items + first + count, directory->items + directory_work.end,
            after * sizeof *directory->items);
    for (i = 0; i < count; i++)
        directory->items[first + i] = directory_work.cells.items[i].segment;
    directory->count = first + count + after;
}
