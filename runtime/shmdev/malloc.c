/* malloc and its kin, defined weakly so that an allocator in the program wins. They try the heap,
 * and pass what it declines to the allocator that the program would have had without them.
 *
 * Also the calls by which a program could change the mappings that the runtime follows. These are
 * hidden, so they catch the program's own calls and not those of libraries. */
#include "shmdev/heap.h"

#include "shmdev/libc.h"
#include "shmdev/share.h"

#include <errno.h>
#include <linux/mman.h>
#include <stdlib.h>
#include <string.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer) || __has_feature(hwaddress_sanitizer)
#define MALLOC_SANITIZED
#endif
#endif

#if defined PARCC_OWN_MEMORY || defined MALLOC_SANITIZED || defined __SANITIZE_ADDRESS__ ||        \
    defined __SANITIZE_THREAD__ || defined __SANITIZE_HWADDRESS__ || !defined __GLIBC__

PARCC_SHARED bool parcc_malloc_is_ours(void)
{
    return false;
}

#else

void *parcc_libc_malloc(size_t size) __asm__("__libc_malloc");
void *parcc_libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *parcc_libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *parcc_libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void parcc_libc_free(void *block) __asm__("__libc_free");

struct malloc_allocator {
    void *(*allocate)(size_t size);
    void *(*allocate_zeros)(size_t count, size_t size);
    void *(*reallocate)(void *block, size_t size);
    void *(*allocate_aligned)(size_t alignment, size_t size);
    void (*deallocate)(void *block);
    size_t (*measure)(void *block);
};

static struct malloc_allocator malloc_others = {parcc_libc_malloc,  parcc_libc_calloc,
                                                parcc_libc_realloc, parcc_libc_memalign,
                                                parcc_libc_free,    NULL};
static bool malloc_resolved;
/* Volatile, because the compiler takes it that malloc touches none of this file's data. */
static __thread volatile bool malloc_declined;

/* The first call comes before there is a second thread, since making one allocates. */
static __attribute__((__noinline__)) const struct malloc_allocator *malloc_fallback(void)
{
    malloc_declined = true;
    if (!malloc_resolved) {
        malloc_resolved = true;
        parcc_os_next_function(&malloc_others.allocate, "malloc");
        parcc_os_next_function(&malloc_others.allocate_zeros, "calloc");
        parcc_os_next_function(&malloc_others.reallocate, "realloc");
        parcc_os_next_function(&malloc_others.allocate_aligned, "memalign");
        parcc_os_next_function(&malloc_others.deallocate, "free");
        parcc_os_next_function(&malloc_others.measure, "malloc_usable_size");
    }
    return &malloc_others;
}

static void *malloc_allocate(size_t size)
{
    void *block = parcc_heap_allocate(size);
    return block ? block : malloc_fallback()->allocate(size);
}

static void *malloc_allocate_zeros(size_t count, size_t size)
{
    size_t total;
    void *block =
        __builtin_mul_overflow(count, size, &total) ? NULL : parcc_heap_allocate_zeros(total);
    return block ? block : malloc_fallback()->allocate_zeros(count, size);
}

static void malloc_deallocate(void *block)
{
    if (parcc_heap_holds(block))
        parcc_heap_free(block);
    else if (block)
        malloc_fallback()->deallocate(block);
}

static size_t malloc_measure(void *block)
{
    if (parcc_heap_holds(block))
        return parcc_heap_block(block).end - 1 - (uintptr_t)block;
    return malloc_fallback()->measure ? malloc_others.measure(block) : 0;
}

static void *malloc_reallocate(void *block, size_t size)
{
    if (!block)
        return malloc_allocate(size);
    if (!parcc_heap_holds(block))
        return malloc_fallback()->reallocate(block, size);
    if (size == 0) {
        parcc_heap_free(block);
        return NULL;
    }
    if (parcc_heap_resize(block, size))
        return block;
    size_t old_size = malloc_measure(block);
    void *moved = size > old_size ? parcc_heap_allocate_growing(size) : NULL;
    if (!moved && !(moved = malloc_allocate(size)))
        return NULL;
    memcpy(moved, block, PARCC_MIN(size, old_size));
    parcc_heap_free(block);
    return moved;
}

static bool malloc_is_power_of_two(size_t value)
{
    return value && !(value & (value - 1));
}

static void *malloc_allocate_aligned(size_t alignment, size_t size)
{
    size_t padded;
    void *block = NULL;
    if (malloc_is_power_of_two(alignment) && !__builtin_add_overflow(size, alignment, &padded))
        block = parcc_heap_allocate(padded);
    return block ? (void *)parcc_round_up((uintptr_t)block, alignment)
                 : malloc_fallback()->allocate_aligned(alignment, size);
}

static int malloc_allocate_posix(void **result, size_t alignment, size_t size)
{
    if (!malloc_is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = malloc_allocate_aligned(alignment, size);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

static bool malloc_overlaps(struct parcc_range range, uintptr_t begin, size_t size)
{
    return begin < range.end && range.begin < begin + size;
}

static bool malloc_is_followed(const void *address, size_t size)
{
    return malloc_overlaps(parcc_layout.image, (uintptr_t)address, size) ||
           malloc_overlaps(parcc_layout.heap, (uintptr_t)address, size) ||
           malloc_overlaps(parcc_layout.stack, (uintptr_t)address, size);
}

static void malloc_before_altering(const void *address, size_t size)
{
    if (malloc_is_followed(address, size)) {
        parcc_share_stop();
        parcc_layout.altered = true;
    }
}

static int malloc_protect(void *address, size_t size, int protection)
{
    malloc_before_altering(address, size);
    return (int)parcc_libc_syscall(SYS_mprotect, address, size, (long)protection);
}

static void *malloc_map(void *address, size_t size, int protection, int flags, int fd, long offset)
{
    if (flags & MAP_FIXED)
        malloc_before_altering(address, size);
    long mapped = parcc_libc_syscall(SYS_mmap, address, size, (long)protection, (long)flags,
                                     (long)fd, offset);
    if (flags & MAP_FIXED && mapped != -1)
        parcc_os_deregister(mapped, size);
    return (void *)mapped;
}

static int malloc_pass_advice(void *address, size_t size, int advice)
{
    int result = (int)parcc_libc_syscall(SYS_madvise, address, size, (long)advice);
    if (result == 0 && (advice == MADV_DONTNEED || advice == MADV_REMOVE))
        parcc_os_deregister((uintptr_t)address, size);
    return result;
}

/* Dropping anonymous pages leaves zeros, where dropping a file's would not. */
static int malloc_advise(void *address, size_t size, int advice)
{
    uintptr_t begin = (uintptr_t)address, page = parcc_os_page_size();
    struct parcc_range pages = {begin, parcc_round_up(begin + size, page)};
    struct parcc_range bss = {parcc_layout.bss, parcc_layout.image.end};
    if ((advice != MADV_DONTNEED && advice != MADV_FREE) || begin % page || parcc_layout.altered ||
        !(parcc_range_holds(parcc_layout.heap, pages.begin, pages.end) ||
          parcc_range_holds(bss, pages.begin, pages.end)))
        return malloc_pass_advice(address, size, advice);
    parcc_share_discard(pages);
    return 0;
}

/* Otherwise the kernel would fill in the runtime's sparse mappings, which outsize any memory. */
static int malloc_lock_all(int flags)
{
    return (int)parcc_libc_syscall(SYS_mlockall, (long)(flags | MCL_ONFAULT));
}

PARCC_INTERPOSE(malloc, malloc_allocate, "default");
PARCC_INTERPOSE(calloc, malloc_allocate_zeros, "default");
PARCC_INTERPOSE(realloc, malloc_reallocate, "default");
PARCC_INTERPOSE(free, malloc_deallocate, "default");
PARCC_INTERPOSE(memalign, malloc_allocate_aligned, "default");
PARCC_INTERPOSE(aligned_alloc, malloc_allocate_aligned, "default");
PARCC_INTERPOSE(posix_memalign, malloc_allocate_posix, "default");
PARCC_INTERPOSE(malloc_usable_size, malloc_measure, "default");
PARCC_INTERPOSE(mprotect, malloc_protect, "hidden");
PARCC_INTERPOSE(madvise, malloc_advise, "hidden");
PARCC_INTERPOSE(mlockall, malloc_lock_all, "hidden");
PARCC_INTERPOSE(mmap, malloc_map, "hidden");
PARCC_INTERPOSE(mmap64, malloc_map, "hidden");

/* Whether the last call reached a wrapper, and not a definition that has overridden it. */
static bool malloc_was_reached(void)
{
    bool reached = malloc_declined;
    malloc_declined = false;
    return reached;
}

PARCC_SHARED bool parcc_malloc_is_ours(void)
{
    void *(*volatile allocate)(size_t) = parcc_wrap_malloc;
    void *(*volatile reallocate)(void *, size_t) = parcc_wrap_realloc;
    void (*volatile deallocate)(void *) = parcc_wrap_free;
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "/vgpreload_"))
        return false; /* valgrind, which replaces libc's allocator where it stands */
    malloc_declined = false;
    void *block = allocate(1);
    bool ours = malloc_was_reached();
    block = reallocate(block, 2);
    ours &= malloc_was_reached();
    deallocate(block);
    return ours && malloc_was_reached() && malloc_others.allocate == parcc_libc_malloc;
}

#endif
