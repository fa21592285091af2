/* Finding, splitting and joining spans, and returning free memory to the system.
 *
 * A free unit is dirty if it may hold old data, and so pages. Dirty units are reused without
 * faults; clean ones give calloc its zeros without becoming resident. */
#include "shmdev/span.h"

#include "shmdev/share.h"

#include <string.h>

enum {
    SPAN_BINS = 32,
    SPAN_KEPT_UNITS = 1024,  /* 64 MiB of dirty memory is always tolerated */
    SPAN_MEMSET_UNITS = 512, /* a larger calloc must not make sparse memory resident */
    SPAN_SAMPLES = 17,
    SPAN_MODEST_UNITS = 64,
    SPAN_SPARE_UNITS = 256
};

PARCC_SHARED struct parcc_span_table parcc_span_table;

static struct parcc_span span_bins[SPAN_BINS]; /* free spans, by the logarithm of their length */
static bool *span_dirty;
static size_t span_dirty_units, span_live_units, span_kept_units = SPAN_KEPT_UNITS;

PARCC_SHARED void parcc_ring_clear(struct parcc_span *ring)
{
    ring->before = ring->after = ring;
}

PARCC_SHARED void parcc_ring_append(struct parcc_span *ring, struct parcc_span *span)
{
    span->before = ring->before;
    span->after = ring;
    span->before->after = ring->before = span;
}

PARCC_SHARED void parcc_ring_remove(struct parcc_span *span)
{
    span->before->after = span->after;
    span->after->before = span->before;
    span->before = span->after = NULL;
}

static size_t span_units_for(size_t size)
{
    return (size + PARCC_UNIT - 1) / PARCC_UNIT;
}

static size_t span_total_units(void)
{
    return span_units_for(parcc_layout.heap.end - parcc_layout.heap.begin);
}

static struct parcc_range span_range(size_t first, size_t units)
{
    uintptr_t begin = parcc_layout.heap.begin + first * PARCC_UNIT;
    return (struct parcc_range){begin, begin + units * PARCC_UNIT};
}

static size_t span_first(const struct parcc_span *span)
{
    return (size_t)(span - parcc_span_table.spans);
}

static struct parcc_span *span_bin(size_t units)
{
    return &span_bins[63 - __builtin_clzl(units)];
}

static struct parcc_span *span_free_at(size_t first)
{
    struct parcc_span *span = &parcc_span_table.spans[first];
    return first < span_total_units() && !span->block_size ? span : NULL;
}

static struct parcc_span *span_free_before(size_t end)
{
    return end > 0 ? span_free_at(parcc_span_table.heads[end - 1]) : NULL;
}

static void span_list_free(size_t first, size_t units)
{
    struct parcc_span *span = &parcc_span_table.spans[first];
    if (units == 0)
        return;
    *span = (struct parcc_span){.begin = span_range(first, 0).begin, .units = (uint32_t)units};
    parcc_span_table.heads[first + units - 1] = (uint32_t)first;
    /* At the front, so that the memory freed last, and likeliest cached, is used first. */
    parcc_ring_append(span_bin(units)->after, span);
}

/* Lists the units [first, end) as free, joined to a free span that they follow. */
static void span_join_free(size_t first, size_t end)
{
    struct parcc_span *previous = span_free_before(first);
    if (previous) {
        parcc_ring_remove(previous);
        first = span_first(previous);
    }
    span_list_free(first, end - first);
}

/* Makes the heap end in a free span of at least `units`, which it does not yet, and returns it.
 * More modest requests are likely to follow one, so it leaves room to make huge pages ahead. */
static struct parcc_span *span_grow_heap(size_t units)
{
    size_t total = span_total_units();
    const struct parcc_span *last = span_free_before(total);
    size_t wanted = (last ? span_first(last) : total) + units;
    if (units <= SPAN_MODEST_UNITS)
        wanted += PARCC_MIN(2 * total, SPAN_SPARE_UNITS);
    uintptr_t end = parcc_round_up(span_range(0, wanted).end, PARCC_HUGE_PAGE);
    if (end > parcc_layout.heap_limit || !parcc_share_resize_heap(end))
        return NULL;
    span_join_free(total, span_total_units());
    return span_free_before(span_total_units());
}

static struct parcc_span *span_find_free(size_t units)
{
    struct parcc_span *bin, *span;
    for (bin = span_bin(units); bin < span_bins + SPAN_BINS; bin++)
        for (span = bin->after; span != bin; span = span->after)
            if (span->units >= units)
                return span;
    return span_grow_heap(units);
}

/* Judged by a few pages. */
static bool span_is_resident(size_t first, size_t units)
{
    unsigned char resident = 1;
    size_t sample;
    for (sample = 1; sample < SPAN_SAMPLES && resident & 1; sample++)
        PARCC_SYSCALL(SYS_mincore, span_range(first, units * sample / SPAN_SAMPLES).end, 1,
                      &resident);
    return resident & 1;
}

/* Marks units clean, zeroing the dirty ones on request, and returns how many those were. */
static size_t span_clean(size_t first, size_t units, bool zero)
{
    size_t dirty = 0, unit;
    bool discard = zero && units > SPAN_MEMSET_UNITS && !span_is_resident(first, units);
    for (unit = first; unit < first + units; unit++)
        if (span_dirty[unit]) {
            span_dirty[unit] = false;
            dirty++;
            if (zero && !discard)
                memset((void *)span_range(unit, 1).begin, 0, PARCC_UNIT);
        }
    span_dirty_units -= dirty;
    if (discard && dirty)
        parcc_share_discard(span_range(first, units));
    return discard ? 0 : dirty;
}

/* Gives the first `units` of a free span to the span that starts at unit `head`. */
static void span_occupy(struct parcc_span *free_span, size_t units, size_t head, bool zeroed)
{
    size_t first = span_first(free_span), unit;
    parcc_ring_remove(free_span);
    span_list_free(first + units, free_span->units - units);
    for (unit = first; unit < first + units; unit++)
        parcc_span_table.heads[unit] = (uint32_t)head;
    parcc_span_table.spans[head].units = (uint32_t)(first + units - head);
    span_live_units += units;
    if (span_clean(first, units, zeroed) < units)
        parcc_share_expect(span_range(first, units));
}

PARCC_SHARED struct parcc_span *parcc_span_take(size_t size, bool zeroed)
{
    /* Whether to overcommit that much is for libc and the kernel to say. */
    if (size > parcc_layout.physical)
        return NULL;
    struct parcc_span *span = span_find_free(span_units_for(size));
    if (span)
        span_occupy(span, span_units_for(size), span_first(span), zeroed);
    return span;
}

PARCC_SHARED bool parcc_span_extend(struct parcc_span *span, size_t size)
{
    if (size > parcc_layout.physical)
        return false;
    if (span_units_for(size) <= span->units)
        return true;
    size_t end = span_first(span) + span->units, more = span_units_for(size) - span->units;
    struct parcc_span *following = span_free_at(end);
    size_t available = following ? following->units : 0;
    if (available < more)
        following = end + available == span_total_units() ? span_grow_heap(more) : NULL;
    if (following)
        span_occupy(following, more, span_first(span), false);
    return following != NULL;
}

/* Drops the pages of every free span, and unmaps the free end of the heap. */
static void span_return_memory(void)
{
    struct parcc_span *bin, *span;
    for (bin = span_bins; bin < span_bins + SPAN_BINS; bin++)
        for (span = bin->after; span != bin; span = span->after)
            if (span_clean(span_first(span), span->units, false) || span->units > SPAN_MEMSET_UNITS)
                parcc_share_discard(span_range(span_first(span), span->units));
    if ((span = span_free_before(span_total_units()))) {
        parcc_ring_remove(span);
        parcc_share_resize_heap(parcc_round_up(span->begin + 1, PARCC_HUGE_PAGE));
        span_list_free(span_first(span), span_total_units() - span_first(span));
    }
}

PARCC_SHARED void parcc_span_release(struct parcc_span *span)
{
    size_t first = span_first(span), end = first + span->units;
    struct parcc_span *following = span_free_at(end);
    memset(span_dirty + first, true, span->units);
    span_dirty_units += span->units;
    span_live_units -= span->units;
    span->block_size = 0;
    if (following) {
        parcc_ring_remove(following);
        end += following->units;
    }
    span_join_free(first, end);
    if (span_dirty_units <= span_kept_units + span_live_units / 8)
        return;
    /* A program that frees this much a second time is likely to want it a third. */
    if (span_dirty_units > span_kept_units &&
        span_dirty_units < span_units_for(parcc_layout.physical / 64))
        span_kept_units = span_dirty_units + SPAN_KEPT_UNITS / 4;
    span_return_memory();
}

PARCC_SHARED bool parcc_span_start(void)
{
    size_t units = span_units_for(parcc_layout.heap_limit - parcc_layout.heap.begin), bin;
    size_t each =
        sizeof *parcc_span_table.spans + sizeof *parcc_span_table.heads + sizeof *span_dirty;
    if (!(parcc_span_table.spans = parcc_os_map(0, units * each, -1, 0)))
        return false;
    parcc_span_table.heads = (uint32_t *)(parcc_span_table.spans + units);
    span_dirty = (bool *)(parcc_span_table.heads + units);
    for (bin = 0; bin < SPAN_BINS; bin++)
        parcc_ring_clear(&span_bins[bin]);
    return true;
}
