/* Evaluates footprints for every site, unless the shelf has the results. */
#include "itermap/deal.h"

#include "itermap/parts.h"
#include "itermap/shelf.h"
#include "itermap/stay.h"
#include "shmdev/heap.h"
#include "shmdev/threads.h"

enum {

    DEAL_LONGEST_LIST = 1024, /* of runs, in a key */
    DEAL_FREE_FOLLOWS = 16,   /* of indirect subscripts; more must be earned by reusing deals */
    DEAL_REUSES_A_FOLLOW = 16
};

static struct {
    struct parcc_deal passing; /* for what is not kept */
    long follows, reuses;
    struct parcc_buffer key;
    parcc_spans proven;
    enum { DEAL_UNASKED, DEAL_ALONE, DEAL_THREADED } company;

    /* For the deal in hand. */
    int sites;
    const struct parcc_directory *directory;
} deal_state;

PARCC_SHARED void parcc_deal_forget(void)
{
    parcc_shelf_drop(true);
    deal_state.follows = deal_state.reuses = deal_state.proven.count = 0;
    deal_state.company = DEAL_UNASKED;
}

/* Only the allocator and the compiler know where an object ends. */
PARCC_SHARED void parcc_deal_note_write(uintptr_t address)
{
    static parcc_spans object;
    struct parcc_range range;
    if (parcc_spans_hold(&deal_state.proven, (struct parcc_range){address, address + 1}))
        return;
    range = parcc_heap_holds((void *)address) ? parcc_heap_block((void *)address)
                                              : parcc_footprint_extent(address);
    if (range.begin >= range.end)
        return;
    object.count = 0;
    parcc_spans_add(&object, range.begin, range.end);
    parcc_spans_unite(&deal_state.proven, &object);
    parcc_shelf_drop(false);
}

PARCC_SHARED void parcc_deal_note_free(struct parcc_range block)
{
    if (parcc_spans_hold(&deal_state.proven, block))
        parcc_deal_forget();
}

static struct parcc_deal *deal_look_up(void)
{
    struct parcc_deal *deal = parcc_shelf_take(&deal_state.key);
    deal_state.reuses += deal->recurs;
    return deal;
}

static void deal_clear(struct parcc_deal *deal, int parts)
{
    long i, most = (long)PARCC_STREAMED_PARTS * deal_state.sites;
    if (!deal->shares) {
        deal->shares = parcc_alloc(most, sizeof *deal->shares, true);
        deal->accesses = parcc_alloc(most, sizeof *deal->accesses, true);
    }
    deal->parts = parts;
    deal->twinned = false;
    deal->time = 0;
    for (i = 0; i < (long)parts * deal_state.sites; i++) {
        deal->shares[i] = (struct parcc_part){{0, 0}, {0, 0}, 0, 0, 0};
        parcc_access_clear(&deal->accesses[i]);
    }
}

static void deal_key_set(const struct parcc_bytes *bytes)
{
    const parcc_spans *ranges = &bytes->ranges;
    const parcc_panels *panels = &bytes->panels;
    long counts[] = {ranges->count, panels->count};
    parcc_buffer_add(&deal_state.key, counts, sizeof counts);
    parcc_buffer_add(&deal_state.key, ranges->items, ranges->count * (long)sizeof *ranges->items);
    parcc_buffer_add(&deal_state.key, panels->items, panels->count * (long)sizeof *panels->items);
}

PARCC_SHARED struct parcc_deal *parcc_deal_claim(const struct parcc_access *access, int sites)
{
    static const long no_step = 0;
    struct parcc_deal *deal;
    deal_state.sites = sites;
    PARCC_BUFFER_CLEAR(deal_state.key);
    parcc_buffer_add(&deal_state.key, &no_step, sizeof no_step);
    deal_key_set(&access->needed);
    deal_key_set(&access->partial);
    deal_key_set(&access->full);
    deal = deal_look_up();
    if (!deal->recurs) {
        deal_clear(deal, 1);
        parcc_bytes_append(&deal->accesses->needed, &access->needed);
        parcc_bytes_append(&deal->accesses->partial, &access->partial);
        parcc_bytes_append(&deal->accesses->full, &access->full);
    }
    return deal;
}

/* Steps. */

static bool deal_key_step(const struct parcc_hand *hand, const int *weights)
{
    const struct parcc_assignment *assignment = hand->assignment;
    struct parcc_run window = parcc_task_window(assignment);
    struct parcc_buffer *key = &deal_state.key;
    if ((hand->step->flags & PARCC_SLIDING) || parcc_runs_once(hand->step) ||
        assignment->task.table.listed > DEAL_LONGEST_LIST)
        return false;
    PARCC_BUFFER_CLEAR(*key);
    parcc_buffer_add(key, &hand->step, sizeof(void *));
    parcc_buffer_add(key, &assignment->task.table, sizeof assignment->task.table);
    parcc_buffer_add(key, &assignment->task.units, sizeof assignment->task.units);
    parcc_buffer_add(key, assignment->list,
                     assignment->task.table.listed * (long)sizeof *assignment->list);
    parcc_buffer_add(key, &window, sizeof window);
    parcc_buffer_add(key, weights, deal_state.sites * (long)sizeof *weights);
    return parcc_footprint_inputs(hand->step->footprint, assignment->context, key);
}

static bool deal_at_hand(int site, struct parcc_range hull)
{
    return parcc_directory_holds(deal_state.directory, site, hull);
}

static void deal_evaluate(struct parcc_deal *deal, const struct parcc_hand *hand,
                          struct parcc_latitude *latitude)
{
    static struct parcc_buffer context;
    const struct parcc_step *step = hand->step;
    const struct parcc_table *table = &hand->assignment->task.table;
    int i;
    /* Merging overlaps later rounds, so each round counts as making all of the step's merges. */
    if (step->merge)
        parcc_access_add(deal->accesses, step->footprint, hand->assignment->context,
                         PARCC_ONE_RUN(table->iterations.first, table->iterations.end),
                         PARCC_MERGE_BOXES);
    for (latitude->site = 0; latitude->site < deal_state.sites; latitude->site++) {
        for (i = latitude->site; i < deal->parts * deal_state.sites; i += deal_state.sites) {
            struct parcc_assignment share = *hand->assignment;
            parcc_task_narrow(&share, deal->shares[i].window, &context);
            parcc_access_add_freely(&deal->accesses[i], step->footprint, share.context,
                                    parcc_table_cursor(table, share.list, deal->shares[i].units),
                                    latitude);
            parcc_access_finish(&deal->accesses[i]);
            deal->twinned |= latitude->site > 0 && deal->accesses[i].partial.ranges.count > 0;
        }
    }
}

/* One access's panels may overlap each other, so they are unfolded first. */
static bool deal_writes_overlap(const struct parcc_deal *deal)
{
    static struct parcc_bytes full;
    static parcc_spans writes;
    long i;
    for (writes.count = i = 0; i < (long)deal->parts * deal_state.sites; i++) {
        full.ranges.count = 0;
        parcc_bytes_append(&full, &deal->accesses[i].full);
        parcc_bytes_unfold(&full);
        PARCC_APPEND(writes, full.ranges);
        PARCC_APPEND(writes, deal->accesses[i].partial.ranges);
    }
    parcc_spans_sort(&writes);
    for (i = 1; i < writes.count; i++)
        if (writes.items[i].begin < writes.items[i - 1].end)
            return true;
    return false;
}

/* Logs and changes come back only at the end, and a deal that is not kept is cheaper whole. */
static int deal_parts(const struct parcc_deal *deal, const struct parcc_hand *hand,
                      const struct parcc_grid *grid)
{
    if (grid->period)
        return PARCC_CYCLIC_PARTS;
    if (!hand->overlaps || hand->step->merge)
        return 1;
    if (parcc_runs_once(hand->step))
        return PARCC_STREAMED_PARTS;
    return deal->serial ? PARCC_HALO_PARTS : 1;
}

static bool deal_is_alone(void)
{
    if (deal_state.company == DEAL_UNASKED)
        deal_state.company = parcc_threads_are_ours() ? DEAL_ALONE : DEAL_THREADED;
    return deal_state.company == DEAL_ALONE;
}

/* Tries for the most, and falls back: changes arrive too late for a later part to see them. */
static void deal_afresh(struct parcc_deal *deal, const struct parcc_hand *hand, const int *weights)
{
    struct parcc_grid grid;
    struct parcc_latitude latitude = {
        .exact = deal->serial && hand->lasting &&
                 deal_state.follows < DEAL_FREE_FOLLOWS + deal_state.reuses / DEAL_REUSES_A_FOLLOW,
        .may_adopt = deal_is_alone,
        .proven = &deal_state.proven,
        .at_hand = deal_at_hand};
    bool whole = false;
    for (;; latitude.adopted = false) {
        parcc_grid_deal(hand, weights, deal_state.sites, &grid);
        latitude.whole_rows = (hand->step->flags & PARCC_SLIDING) && grid.columns == 1
                                  ? &hand->cycles->whole_rows
                                  : NULL;
        deal_clear(deal, whole ? 1 : deal_parts(deal, hand, &grid));
        parcc_parts_cut(deal, &grid, deal_state.sites);
        deal_evaluate(deal, hand, &latitude);
        deal->contested = (latitude.adopted || deal->twinned) && deal_writes_overlap(deal);
        if (latitude.exact && latitude.scattered) {
            latitude.exact = false;
        } else if (latitude.adopted && deal->contested) {
            latitude.may_adopt = NULL;
        } else if (deal->twinned && deal->parts > 1) {
            whole = true;
            hand->cycles->columns = 1;
        } else {
            break;
        }
    }
    deal_state.follows += latitude.followed;
    parcc_parts_prefetch(deal, deal_state.sites);
}

PARCC_SHARED struct parcc_deal *parcc_deal_step(const struct parcc_hand *hand, const int *weights,
                                                int sites, const struct parcc_directory *directory)
{
    struct parcc_deal *deal;
    deal_state.sites = sites;
    deal_state.directory = directory;
    deal = deal_key_step(hand, weights) ? deal_look_up() : &deal_state.passing;
    if (!deal->recurs) {
        long began = parcc_os_nanoseconds();
        deal_afresh(deal, hand, weights);
        deal->time = parcc_os_nanoseconds() - began;
    }
    return deal;
}
