/* The heap as a row of spans: runs of 64 KiB units, each free or holding blocks of one size. */
#ifndef PARCC_SHMDEV_SPAN_H
#define PARCC_SHMDEV_SPAN_H

#include "shmdev/memory.h"

#define PARCC_UNIT ((uintptr_t)64 << 10)

struct parcc_span {
    struct parcc_span *before, *after; /* in a ring of free spans, or of spans with room; or null */
    uintptr_t begin;
    size_t block_size; /* 0 if the span is free */
    uint64_t inverse;  /* for dividing by block_size; 0 if the span holds one large block */
    void *free_blocks; /* each holds the address of the next */
    uint32_t units;
    uint32_t carved, used; /* blocks that have ever been on the free list, and those now in use */
    uint32_t size_class;
};

struct parcc_span_table {
    struct parcc_span *spans; /* indexed by a span's first unit */
    uint32_t *heads;          /* a unit's span; of a free span, only the last unit's is valid */
};
extern struct parcc_span_table parcc_span_table;

bool parcc_span_start(void);
/* A span of at least `size` bytes, in no ring, or null. The caller sets block_size. */
struct parcc_span *parcc_span_take(size_t size, bool zeroed);
/* Tries to lengthen a span to at least `size` bytes. */
bool parcc_span_extend(struct parcc_span *span, size_t size);
void parcc_span_release(struct parcc_span *span);

/* A ring is headed by a span that stands for no memory. */
void parcc_ring_clear(struct parcc_span *ring);
void parcc_ring_append(struct parcc_span *ring, struct parcc_span *span);
void parcc_ring_remove(struct parcc_span *span);

static __inline__ __attribute__((__unused__)) struct parcc_span *parcc_span_at(uintptr_t address)
{
    return &parcc_span_table
                .spans[parcc_span_table.heads[(address - parcc_layout.heap.begin) / PARCC_UNIT]];
}

#endif
