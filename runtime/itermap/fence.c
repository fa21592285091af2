/* Where a kernel may follow pointers: the heap and the executable, less what its loop writes. Each
 * read is compared with the stretch that held the last one, so most need no search. */
#include "itermap/attempt.h"
#include "itermap/helpers.h"
#include "shmdev/memory.h"

PARCC_SHARED struct parcc_fence parcc_fence;

static PARCC_VECTOR(struct parcc_range) fence_open, fence_closed;

static struct parcc_range fence_ground(int ground)
{
    return ground == PARCC_HEAP ? parcc_layout.heap : parcc_layout.image;
}

PARCC_SHARED char *parcc_ground_start(int ground)
{
    return (char *)fence_ground(ground).begin;
}

PARCC_SHARED long parcc_ground_bytes(int ground)
{
    return (long)(fence_ground(ground).end - fence_ground(ground).begin);
}

PARCC_SHARED void parcc_fence_begin(const void *mirrored, long address)
{
    parcc_fence = (struct parcc_fence){.offset = (long)mirrored - address};
    fence_open.count = fence_closed.count = 0;
}

PARCC_SHARED void parcc_fence_add(const void *start, long bytes, int mode)
{
    struct parcc_range range = {(uintptr_t)start, (uintptr_t)start + bytes};
    if (bytes > 0 && mode == PARCC_WRITE)
        *PARCC_PUSH(fence_closed) = range;
    else if (bytes > 0)
        *PARCC_PUSH(fence_open) = range;
}

PARCC_SHARED void parcc_fence_move(const void *address, long size)
{
    uintptr_t at = (uintptr_t)address;
    struct parcc_range near = {0, 0};
    long i;
    for (i = 0; i < fence_open.count; i++)
        if (fence_open.items[i].begin <= at && at < fence_open.items[i].end)
            near = fence_open.items[i];
    for (i = 0; i < fence_closed.count; i++) {
        if (fence_closed.items[i].end <= at)
            near.begin = PARCC_MAX(near.begin, fence_closed.items[i].end);
        else
            near.end = PARCC_MIN(near.end, fence_closed.items[i].begin);
    }
    if (near.end <= at || near.end - at < (uintptr_t)size)
        parcc_abandon();
    parcc_fence.start = near.begin;
    parcc_fence.end = near.end;
}
