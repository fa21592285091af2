/* A footprint may be wider than the arrays in it. Putting back a byte of the allocator's or of the
 * runtime's would be fatal, so each range must lie in memory that is known to be the program's. */
#include "itermap/checkpoint.h"

#include "shmdev/heap.h"

static struct {
    parcc_spans ranges;
    char *bytes;
    long capacity;
    int error;
    struct parcc_fp fp;
} checkpoint;

static bool checkpoint_is_programs(struct parcc_range range, const struct parcc_extent *extent,
                                   const void *frames)
{
    const void *first = (const void *)range.begin;
    struct parcc_range room = {0, 0};
    if (parcc_heap_holds(first))
        room = parcc_heap_block(first);
    else if (parcc_range_holds(parcc_layout.stack, (uintptr_t)frames, range.begin) &&
             range.begin >= (uintptr_t)frames)
        room = parcc_memory_object((uintptr_t)frames);
    for (; extent && extent->base; extent++)
        if (range.begin - (uintptr_t)extent->base < (uintptr_t)extent->size)
            room = (struct parcc_range){range.begin, (uintptr_t)extent->base + extent->size};
    return parcc_range_holds(room, range.begin, range.end);
}

PARCC_SHARED bool parcc_checkpoint_plan(const parcc_spans *written,
                                        const struct parcc_extent *extents, const void *frames,
                                        long *bytes)
{
    long i, size;
    for (i = 0; i < written->count; i++)
        if (!checkpoint_is_programs(written->items[i], extents, frames))
            return false;
    parcc_spans_copy(&checkpoint.ranges, written);
    parcc_spans_normalize(&checkpoint.ranges);
    *bytes = size = parcc_spans_bytes(&checkpoint.ranges);
    if (size > checkpoint.capacity) {
        free(checkpoint.bytes);
        checkpoint.bytes = malloc(size);
        checkpoint.capacity = checkpoint.bytes ? size : 0;
    }
    return size <= checkpoint.capacity;
}

static void checkpoint_copy(bool back)
{
    char *saved = checkpoint.bytes;
    long i;
    for (i = 0; i < checkpoint.ranges.count; i++) {
        char *memory = (char *)checkpoint.ranges.items[i].begin;
        size_t size = checkpoint.ranges.items[i].end - (uintptr_t)memory;
        memcpy(back ? memory : saved, back ? saved : memory, size);
        saved += size;
    }
}

PARCC_SHARED void parcc_checkpoint_save(void)
{
    checkpoint.error = errno;
    checkpoint.fp = parcc_fp_get();
    checkpoint_copy(false);
}

PARCC_SHARED void parcc_checkpoint_restore(void)
{
    checkpoint_copy(true);
    parcc_fp_set(checkpoint.fp);
    errno = checkpoint.error;
}
