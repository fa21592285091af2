/* Blocks within spans. Small blocks of one size class share a span; a large block has its own. So
 * the block around any address is a table look-up and a multiplication away, which is what guards
 * need and libc's allocator cannot tell.
 *
 * Only the main thread allocates here, so nothing is locked, and a fork finds nothing half done.
 * Other threads allocate from libc, and hand our blocks back through one atomic list. */
#include "shmdev/heap.h"

#include "shmdev/span.h"

#include <string.h>

enum {
    HEAP_TINY = 512, /* below this, classes are 16 bytes apart; above, 8 to a doubling */
    HEAP_LARGE = 1 << 17,
    HEAP_CLASSES = HEAP_TINY / 16 + 8 * 8,
    HEAP_BLOCKS_IN_SPAN = 8, /* at least */
    HEAP_CARVE = 4096,       /* bytes put on a free list at a time */
    HEAP_LINE = 64,
    HEAP_INVERSE_BITS = 40 /* exact while offset * block_size < 2^40 */
};

PARCC_SHARED unsigned long parcc_heap_changes;

static __thread bool heap_is_mine;
static struct parcc_span heap_classes[HEAP_CLASSES]; /* rings of the spans that may have room */
static void *heap_handed_back;
static unsigned heap_colour;

static unsigned heap_class_of(size_t size)
{
    if (size < HEAP_TINY)
        return (unsigned)size / 16;
    unsigned shift = 60 - __builtin_clzl(size);
    return HEAP_TINY / 16 + (shift - 6) * 8 + (unsigned)(size >> shift) % 8;
}

/* Above every size in the class. From HEAP_TINY on it is an odd number of cache lines, so that a
 * column of rows allocated one by one spreads over all the cache's sets. */
static size_t heap_class_size(size_t size_class)
{
    if (size_class < HEAP_TINY / 16)
        return (size_class + 1) * 16;
    size_class -= HEAP_TINY / 16;
    return (9 + size_class % 8) << (6 + size_class / 8) | HEAP_LINE;
}

static uintptr_t heap_block_begin(const struct parcc_span *span, uintptr_t address)
{
    return span->begin +
           ((address - span->begin) * span->inverse >> HEAP_INVERSE_BITS) * span->block_size;
}

static void heap_set_block_size(struct parcc_span *span, size_t size)
{
    span->block_size = size;
    __atomic_store_n(&parcc_heap_changes, parcc_heap_changes + 1, __ATOMIC_RELAXED);
}

static void heap_push(struct parcc_span *span, uintptr_t block)
{
    *(void **)block = span->free_blocks;
    span->free_blocks = (void *)block;
}

static void *heap_pop(struct parcc_span *span)
{
    void *block = span->free_blocks;
    span->free_blocks = *(void **)block;
    span->used++;
    return block;
}

/* After a free that emptied the span, or gave room to a full one. One span a class is kept. */
static __attribute__((__noinline__)) void heap_relist(struct parcc_span *span)
{
    struct parcc_span *ring = &heap_classes[span->size_class];
    if (!span->after) {
        parcc_ring_append(ring, span);
    } else if (span != ring->after) {
        parcc_ring_remove(span);
        parcc_span_release(span);
    }
}

static void heap_hand_back(void *address)
{
    void *head = __atomic_load_n(&heap_handed_back, __ATOMIC_RELAXED);
    do
        *(void **)address = head;
    while (!__atomic_compare_exchange_n(&heap_handed_back, &head, address, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED));
}

PARCC_SHARED void parcc_heap_free(void *address)
{
    struct parcc_span *span = parcc_span_at((uintptr_t)address);
    if (!heap_is_mine) {
        heap_hand_back(address);
    } else if (!span->inverse) {
        parcc_span_release(span);
    } else {
        heap_push(span, heap_block_begin(span, (uintptr_t)address));
        if (--span->used == 0 || !span->after)
            heap_relist(span);
    }
}

static void heap_collect(void)
{
    void *block = __atomic_load_n(&heap_handed_back, __ATOMIC_RELAXED);
    if (block)
        block = __atomic_exchange_n(&heap_handed_back, NULL, __ATOMIC_ACQUIRE);
    while (block) {
        void *following = *(void **)block;
        parcc_heap_free(block);
        block = following;
    }
}

/* Lists some blocks that have never been used, lowest first. False if none are left. */
static bool heap_carve(struct parcc_span *span)
{
    size_t left = span->units * PARCC_UNIT / span->block_size - span->carved;
    size_t count = HEAP_CARVE / span->block_size + 1, i;
    count = PARCC_MIN(count, left);
    for (i = count; i > 0; i--)
        heap_push(span, span->begin + (span->carved + i - 1) * span->block_size);
    span->carved += count;
    return count > 0;
}

static bool heap_add_span(unsigned size_class)
{
    size_t block_size = heap_class_size(size_class);
    struct parcc_span *span = parcc_span_take(HEAP_BLOCKS_IN_SPAN * block_size, false);
    if (!span)
        return false;
    heap_set_block_size(span, block_size);
    span->inverse = ((uint64_t)1 << HEAP_INVERSE_BITS) / block_size + 1;
    span->size_class = size_class;
    parcc_ring_append(&heap_classes[size_class], span);
    return true;
}

static __attribute__((__noinline__)) void *heap_refill(unsigned size_class)
{
    struct parcc_span *ring = &heap_classes[size_class];
    heap_collect();
    while (ring->after != ring || heap_add_span(size_class)) {
        if (ring->after->free_blocks || heap_carve(ring->after))
            return heap_pop(ring->after);
        parcc_ring_remove(ring->after);
    }
    return NULL;
}

/* Large blocks start at different cache lines of a page, so that a[i] and b[i] do not conflict. */
static __attribute__((__noinline__)) void *heap_allocate_large(size_t size, size_t spare,
                                                               bool zeroed)
{
    size_t colour = (size_t)(1 + heap_colour++ * 17 % 63) * HEAP_LINE;
    if (size > parcc_layout.physical)
        return NULL;
    heap_collect();
    struct parcc_span *span = parcc_span_take(colour + size + 1 + spare, zeroed);
    if (!span)
        return NULL;
    heap_set_block_size(span, colour + size + 1);
    return (void *)(span->begin + colour);
}

PARCC_SHARED void *parcc_heap_allocate(size_t size)
{
    if (!heap_is_mine)
        return NULL;
    if (size >= HEAP_LARGE)
        return heap_allocate_large(size, 0, false);
    unsigned size_class = heap_class_of(size);
    struct parcc_span *span = heap_classes[size_class].after;
    return span->free_blocks ? heap_pop(span) : heap_refill(size_class);
}

PARCC_SHARED void *parcc_heap_allocate_zeros(size_t size)
{
    if (heap_is_mine && size >= HEAP_LARGE)
        return heap_allocate_large(size, 0, true);
    void *block = parcc_heap_allocate(size);
    return block ? memset(block, 0, size) : NULL;
}

PARCC_SHARED void *parcc_heap_allocate_growing(size_t size)
{
    void *block =
        heap_is_mine && size >= HEAP_LARGE ? heap_allocate_large(size, size / 2, false) : NULL;
    return block ? block : parcc_heap_allocate(size);
}

/* A block that shrinks to less than half is better moved. */
PARCC_SHARED bool parcc_heap_resize(void *address, size_t size)
{
    struct parcc_span *span = parcc_span_at((uintptr_t)address);
    if (size > parcc_layout.physical)
        return false;
    size_t needed = (uintptr_t)address - heap_block_begin(span, (uintptr_t)address) + size + 1;
    if (needed + HEAP_LINE < span->block_size / 2)
        return false;
    if (span->inverse || !heap_is_mine)
        return needed <= span->block_size;
    if (!parcc_span_extend(span, needed))
        return false;
    heap_set_block_size(span, needed);
    return true;
}

PARCC_SHARED struct parcc_range parcc_heap_block(const void *address)
{
    uintptr_t at = (uintptr_t)address;
    const struct parcc_span *span = parcc_span_at(at);
    uintptr_t begin = heap_block_begin(span, at);
    struct parcc_range block = {begin, begin + span->block_size}, none = {at, at};
    return parcc_range_holds(block, at, at + 1) &&
                   block.end <= span->begin + span->units * PARCC_UNIT
               ? block
               : none;
}

PARCC_SHARED void parcc_heap_start(void)
{
    int size_class;
    for (size_class = 0; size_class < HEAP_CLASSES; size_class++)
        parcc_ring_clear(&heap_classes[size_class]);
    heap_is_mine = parcc_malloc_is_ours() && parcc_span_start();
}
