// A program's own allocator stays in charge, and its loops are still split.
// RUN: %differential %s --transports auto --ranks 2
#include <stdio.h>
#include <string.h>

static _Alignas(16) char pool[1 << 28];
static size_t used;

void *malloc(size_t size)
{
    size = (size + 31) & -16;
    size_t at = __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
    if (at + size > sizeof pool)
        return NULL;
    *(size_t *)(pool + at) = size - 16;
    return pool + at + 16;
}

void *calloc(size_t count, size_t size)
{
    void *(*volatile allocate)(size_t) = malloc;
    return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = malloc(size);
    if (old && block) {
        size_t old_size = ((size_t *)old)[-2];
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    double *a = malloc(1000 * sizeof *a);
    for (int i = 0; i < 1000; i++) // splits
        a[i] = i * 0.5;
    printf("%g %d\n", a[999], (char *)a > pool && (char *)a < pool + sizeof pool);
    return 0;
}
