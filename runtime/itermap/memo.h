/* Remembers guards that passed. A guard over a table of rows takes time for each row, but is a
 * function of a few inputs, of the bytes that it peeked at and of the objects that it asked about,
 * and those are much quicker to compare. */
#ifndef PARCC_ITERMAP_MEMO_H
#define PARCC_ITERMAP_MEMO_H

#include "itermap/spans.h"

enum { PARCC_MEMO_ENTRIES = 4 }; /* enough for buffers that swap or rotate */

struct parcc_peeked {
    const void *address;
    long size, value;
};

struct parcc_bounded {
    const void *base;
    struct parcc_range object;
};

struct parcc_memo_entry {
    bool valid, cut_loose;
    long sight;
    struct parcc_buffer inputs;
    parcc_spans tables;                      /* what it peeked at on the heap... */
    struct parcc_buffer contents;            /* ...and found there */
    PARCC_VECTOR(struct parcc_peeked) peeks; /* elsewhere */
    PARCC_VECTOR(struct parcc_bounded) objects;
    bool objects_on_heap;
    unsigned long heap_changes; /* when the objects were last seen */
    parcc_spans touched;        /* as one range for each area of memory, if that loses little */
};

/* One region's. Empty when zeroed. */
struct parcc_memo {
    struct parcc_memo_entry entries[PARCC_MEMO_ENTRIES];
    int oldest;
};

/* The entry for these inputs, if all that it saw still holds. Otherwise null, and this thread's
 * peeks and objects are recorded until parcc_memo_finish. */
const struct parcc_memo_entry *parcc_memo_consult(struct parcc_memo *memo,
                                                  const struct parcc_buffer *inputs);
void parcc_memo_note_peek(const void *address, const void *value, long size);
void parcc_memo_note_object(const void *base, struct parcc_range object);
/* A number for what this thread's guards have seen of memory since the last call. For one region
 * and the same inputs, equal numbers mean the same tables and objects. */
long parcc_memo_take_sight(void);
/* `touched` is null if the guard failed. */
void parcc_memo_finish(const parcc_spans *touched, bool cut_loose);

#endif
