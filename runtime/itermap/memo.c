/* The memo of guards. It keeps only guards that stay within static data, the heap and the stack,
 * since any other memory can be unmapped or mapped twice without notice. */
#include "itermap/memo.h"

#include "itermap/footprint.h"
#include "shmdev/heap.h"

enum { MEMO_SLACK = 8 << 20 }; /* bytes by which a few hulls may overstate many small ranges */

/* Other threads peek too, before they find the runtime held. */
static __thread struct parcc_memo_entry *memo_recording;
static __thread long memo_sight;
static long memo_sights;

static long memo_new_sight(void)
{
    return __atomic_add_fetch(&memo_sights, 1, __ATOMIC_RELAXED);
}

PARCC_SHARED long parcc_memo_take_sight(void)
{
    long sight = memo_sight;
    memo_sight = 0;
    return sight;
}

static bool memo_same_peeks(const struct parcc_memo_entry *entry)
{
    const struct parcc_peeked *peeked = entry->peeks.items;
    const char *saved = entry->contents.start;
    long i;
    for (i = 0; i < entry->tables.count; i++) {
        struct parcc_range table = entry->tables.items[i];
        const void *now = (const void *)table.begin;
        size_t size = table.end - table.begin;
        if (parcc_away)
            parcc_fetch(now, (long)size, PARCC_READ);
        if (table.end > parcc_layout.heap.end ||
            (size == sizeof(long) ? memcmp(saved, now, sizeof(long)) != 0
                                  : memcmp(saved, now, size) != 0))
            return false;
        saved += size;
    }
    for (i = 0; i < entry->peeks.count; i++) {
        long value = 0;
        parcc_peek(&value, peeked[i].address, peeked[i].size);
        if (value != peeked[i].value)
            return false;
    }
    return true;
}

static bool memo_same_objects(struct parcc_memo_entry *entry)
{
    long i;
    if (entry->objects_on_heap && entry->heap_changes == parcc_heap_changes)
        return true;
    for (i = 0; i < entry->objects.count; i++) {
        struct parcc_range object = parcc_footprint_object(entry->objects.items[i].base);
        if (memcmp(&entry->objects.items[i].object, &object, sizeof object) != 0)
            return false;
    }
    entry->heap_changes = parcc_heap_changes;
    return true;
}

static bool memo_has_inputs(const struct parcc_memo_entry *entry, const struct parcc_buffer *inputs)
{
    long size = PARCC_BUFFER_SIZE(*inputs);
    return entry->valid && size == PARCC_BUFFER_SIZE(entry->inputs) &&
           (size == 0 || memcmp(entry->inputs.start, inputs->start, size) == 0);
}

/* The same inputs may have several entries, as when the rows of two tables swap. */
PARCC_SHARED const struct parcc_memo_entry *parcc_memo_consult(struct parcc_memo *memo,
                                                               const struct parcc_buffer *inputs)
{
    struct parcc_memo_entry *entry;
    if (parcc_layout.altered)
        return NULL;
    for (entry = memo->entries; entry < memo->entries + PARCC_MEMO_ENTRIES; entry++)
        if (memo_has_inputs(entry, inputs) && memo_same_peeks(entry) && memo_same_objects(entry)) {
            memo_sight = entry->sight;
            return entry;
        }
    entry = memo_recording = &memo->entries[memo->oldest];
    memo->oldest = (memo->oldest + 1) % PARCC_MEMO_ENTRIES;
    PARCC_BUFFER_CLEAR(entry->inputs);
    parcc_buffer_add(&entry->inputs, inputs->start, PARCC_BUFFER_SIZE(*inputs));
    PARCC_BUFFER_CLEAR(entry->contents);
    entry->tables.count = entry->peeks.count = entry->objects.count = entry->touched.count = 0;
    entry->valid = false;
    memo_sight = entry->sight = memo_new_sight();
    entry->objects_on_heap = true;
    entry->heap_changes = parcc_heap_changes;
    return NULL;
}

PARCC_SHARED void parcc_memo_note_peek(const void *address, const void *value, long size)
{
    struct parcc_peeked peeked = {address, size, 0};
    if (size > (long)sizeof peeked.value)
        memo_recording = NULL;
    if (!memo_recording && parcc_away)
        memo_sight = memo_new_sight();
    if (memo_recording &&
        parcc_range_holds(parcc_layout.heap, (uintptr_t)address, (uintptr_t)address + size)) {
        parcc_spans_add(&memo_recording->tables, (uintptr_t)address, (uintptr_t)address + size);
    } else if (memo_recording) {
        memcpy(&peeked.value, value, size);
        *PARCC_PUSH(memo_recording->peeks) = peeked;
    }
}

PARCC_SHARED void parcc_memo_note_object(const void *base, struct parcc_range object)
{
    if (memo_sight == 0)
        memo_sight = -1 - (long)parcc_heap_changes;
    if (memo_recording && base) {
        *PARCC_PUSH(memo_recording->objects) = (struct parcc_bounded){base, object};
        memo_recording->objects_on_heap &= parcc_heap_holds(base);
    }
}

PARCC_SHARED void parcc_memo_finish(const parcc_spans *touched, bool cut_loose)
{
    struct parcc_memo_entry *entry = memo_recording;
    struct parcc_range areas[] = {parcc_layout.image, parcc_layout.heap, parcc_layout.stack};
    struct parcc_range hulls[] = {PARCC_NO_RANGE, PARCC_NO_RANGE, PARCC_NO_RANGE};
    long i;
    int area;
    memo_recording = NULL;
    if (!entry || !touched)
        return;
    for (i = 0; i < touched->count; i++) {
        struct parcc_range range = touched->items[i];
        for (area = 0; !parcc_range_holds(areas[area], range.begin, range.end);)
            if (++area == PARCC_LENGTH(areas))
                return;
        parcc_range_widen(&hulls[area], range);
    }
    for (area = 0; area < PARCC_LENGTH(areas); area++)
        parcc_spans_add(&entry->touched, hulls[area].begin, hulls[area].end);
    if (parcc_spans_bytes(&entry->touched) > 4 * parcc_spans_bytes(touched) + MEMO_SLACK)
        parcc_spans_copy(&entry->touched, touched);
    parcc_spans_normalize(&entry->tables);
    for (i = 0; i < entry->tables.count; i++)
        parcc_buffer_add(&entry->contents, (const void *)entry->tables.items[i].begin,
                         (long)(entry->tables.items[i].end - entry->tables.items[i].begin));
    entry->cut_loose = cut_loose;
    entry->valid = true;
}
