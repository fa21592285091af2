/* The allocator and the questions about memory, in one process. */
#include "check.h"

#include "shmdev/heap.h"
#include "shmdev/mirror.h"
#include "shmdev/share.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, SLOTS = 512 };

static struct parcc_range object(const void *address)
{
    return parcc_memory_object((uintptr_t)address);
}

static bool covers(struct parcc_range range, const char *block, size_t size)
{
    return parcc_range_holds(range, (uintptr_t)block, (uintptr_t)block + size);
}

static bool readable(const char *address, size_t size)
{
    return parcc_memory_readable((uintptr_t)address, (uintptr_t)address + size);
}

struct slot {
    char *block;
    size_t size;
    char value;
};

static char *replacement(const struct slot *old, size_t size, uint64_t *seed)
{
    size_t kind = draw(seed, 4), alignment = (size_t)16 << draw(seed, 14);
    if (kind == 0) {
        char *block = realloc(old->block, size);
        CHECK(block && filled(block, size < old->size ? size : old->size, old->value));
        return block;
    }
    free(old->block);
    char *block = kind == 1   ? calloc(size, 1)
                  : kind == 2 ? malloc(size)
                              : memalign(alignment, size);
    CHECK(block && (uintptr_t)block % (kind == 3 ? alignment : 16) == 0);
    CHECK(kind != 1 || filled(block, size, 0));
    return block;
}

static void test_random(void)
{
    static struct slot slots[SLOTS];
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        struct slot *slot = &slots[draw(&seed, SLOTS)];
        size_t size = 1 + draw_size(&seed, step % 200 ? 19 : 27);
        CHECK(filled(slot->block, slot->size, slot->value));
        *slot = (struct slot){replacement(slot, size, &seed), size, (char)(step | 1)};
        CHECK(parcc_heap_holds(slot->block) && malloc_usable_size(slot->block) >= size);
        memset(slot->block, slot->value, size);
        CHECK(covers(object(slot->block + draw(&seed, size + 1)), slot->block, size));
    }
}

static void test_extents(void)
{
    for (size_t size = 800; size < 64 * MIB; size *= 4) {
        char *x = malloc(size), *y = malloc(size);
        for (size_t at = 0; at <= size; at += size / 2) {
            CHECK(covers(object(x + at), x, size) && covers(object(y + at), y, size));
            CHECK(object(x + at).end <= object(y).begin || object(y).end <= object(x + at).begin);
        }
        CHECK(covers(parcc_memory_object((uintptr_t)x - sizeof(double)), x, size));
        CHECK(covers(parcc_memory_object((uintptr_t)y - sizeof(double)), y, size));
        free(x);
        free(y);
    }
    static char global[100000];
    char local[1000];
    CHECK(covers(object(global + 5), global, sizeof global));
    CHECK(covers(object(local + sizeof local), local, sizeof local));
    CHECK(object(NULL).begin == object(NULL).end && !readable(NULL, 1));
}

static void test_refusals(void)
{
    volatile size_t huge = SIZE_MAX;
    char *block = malloc(MIB);
    void *result;
    errno = 0;
    CHECK(!malloc(huge / 4) && errno == ENOMEM);
    CHECK(!malloc(huge) && !calloc(huge / 2 + 2, 2) && !memalign(64, huge - 8));
    CHECK(posix_memalign(&result, 24, 8) == EINVAL);
    CHECK(!realloc(block, huge));
    free(block);
}

static void *free_and_allocate(void *block)
{
    free(realloc(block, 2 * (size_t)MIB));
    return malloc(100);
}

static void test_threads(void)
{
    uintptr_t end = 0;
    for (int round = 0; round < 200; round++) {
        pthread_t thread;
        void *foreign;
        CHECK(pthread_create(&thread, NULL, free_and_allocate, malloc(MIB)) == 0);
        CHECK(pthread_join(thread, &foreign) == 0 && !parcc_heap_holds(foreign));
        CHECK(covers(object(foreign), foreign, 100));
        free(foreign);
        end = round == 10 ? parcc_layout.heap.end : end;
    }
    CHECK(parcc_layout.heap.end == end);
}

static void test_mappings(void)
{
    size_t page = parcc_os_page_size();
    char *pages = mmap(NULL, 4 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + page, page, PROT_READ) == 0);
    CHECK(mmap(pages + 2 * page, page, PROT_READ | PROT_WRITE,
               MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
    CHECK(readable(pages + page, 2 * page) && !readable(pages + page, 2 * page + 1));
    struct parcc_range run = object(pages + 3 * page);
    CHECK(run.begin == (uintptr_t)pages + page && run.end == run.begin + 2 * page);

    struct parcc_mapping mapping;
    CHECK(parcc_memory_mapping(run.begin, &mapping) && mapping.access == PARCC_READABLE);
    CHECK(parcc_memory_mapping(run.end - 1, &mapping) && mapping.access & PARCC_ALIASED);
    CHECK(parcc_memory_mapping((uintptr_t)"text", &mapping) && mapping.access == PARCC_READABLE);
    CHECK(parcc_memory_mapping((uintptr_t)&run, &mapping) && !(mapping.access & PARCC_ALIASED));
}

static void test_guard_page(void)
{
    size_t page = parcc_os_page_size();
    char *block = memalign(page, 3 * page);
    memset(block, 1, 3 * page);
    CHECK(madvise(block, page, MADV_DONTNEED) == 0 && filled(block, page, 0));
    CHECK(mprotect(block + page, page, PROT_NONE) == 0);
    CHECK(readable(block, page) && !readable(block + page, 1) && filled(block + 2 * page, page, 1));
    CHECK(!parcc_share_hold());
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {{"random", test_random},
                                             {"extents", test_extents},
                                             {"refusals", test_refusals},
                                             {"threads", test_threads},
                                             {"mappings", test_mappings},
                                             {"guard-page", test_guard_page},
                                             {NULL, NULL}};
    CHECK(count > 1);
    parcc_memory_start();
    if (strcmp(arguments[1], "shared") == 0)
        CHECK(parcc_share_start() >= 0);
    parcc_heap_start();
    return run_cases(cases, arguments + 1);
}
