/* Read-ahead for page faults.
 *
 * Most systems give shared memory no transparent huge pages, but MADV_COLLAPSE makes one on
 * request, for about the cost of thirty small faults. Making them all at allocation would make
 * sparse arrays resident. So a thread watches which 2 MiB extents the program is filling, makes
 * those huge, and runs ahead by a distance that grows with the run of extents behind.
 *
 * It looks often while it finds work, and then at intervals in proportion to the time since it last
 * did. So its lateness, like its own cost, stays a small part of the program's time. */
#include "shmdev/huge.h"

#include <errno.h>
#include <string.h>

enum {
    HUGE_MADV_POPULATE_READ = 22,
    HUGE_MADV_COLLAPSE = 25,
    HUGE_SEEK_DATA = 3,
    HUGE_PAGE_COUNT = 512,
    HUGE_SMALL_PAGE = PARCC_HUGE_PAGE / HUGE_PAGE_COUNT,
    HUGE_DENSE_RUN = 24,    /* adjacent pages that show an extent is being filled */
    HUGE_DENSE_COUNT = 128, /* or as many, anywhere in it */
    HUGE_AHEAD = 16,        /* extents, at most */
    HUGE_MEMO = 1 << 16,
    HUGE_QUICK_NS = 50000,
    HUGE_DOZE_NS = 400000, /* longer sleeps can be ended by the bell */
    HUGE_SLOW_NS = 20000000
};

static struct {
    struct parcc_huge_board *board;
    int file;
    long offset;
    bool unsupported;
    unsigned discards;
    uint32_t *made; /* a hash table of the numbers of the extents that are huge */
} huge;

PARCC_SHARED struct parcc_huge_board *parcc_huge_board(int file)
{
    return parcc_os_map(0, sizeof(struct parcc_huge_board), file, 0);
}

PARCC_SHARED void parcc_huge_watch(struct parcc_huge_board *board, enum parcc_huge_area area,
                                   struct parcc_range range)
{
    __atomic_store_n(&board->areas[area].begin, range.begin, __ATOMIC_RELAXED);
    __atomic_store_n(&board->areas[area].end, range.end, __ATOMIC_RELEASE);
}

PARCC_SHARED void parcc_huge_forget(struct parcc_huge_board *board)
{
    __atomic_add_fetch(&board->discards, 1, __ATOMIC_RELAXED);
}

PARCC_SHARED void parcc_huge_stop(struct parcc_huge_board *board)
{
    __atomic_store_n(&board->stopped, true, __ATOMIC_RELAXED);
}

static uint32_t *huge_memo(uintptr_t extent)
{
    return &huge.made[extent / PARCC_HUGE_PAGE % HUGE_MEMO];
}

static bool huge_is_made(uintptr_t extent)
{
    return *huge_memo(extent) == extent / PARCC_HUGE_PAGE + 1;
}

/* The kernel refuses an extent with no page at all, and now and then one that is in use. */
static void huge_make(uintptr_t extent)
{
    uintptr_t mirrored = extent + huge.offset;
    if (huge_is_made(extent))
        return;
    PARCC_SYSCALL(SYS_madvise, mirrored, HUGE_SMALL_PAGE, HUGE_MADV_POPULATE_READ);
    long result = PARCC_SYSCALL(SYS_madvise, mirrored, PARCC_HUGE_PAGE, HUGE_MADV_COLLAPSE);
    if (result != -EAGAIN)
        *huge_memo(extent) = (uint32_t)(extent / PARCC_HUGE_PAGE + 1);
    huge.unsupported = result == -EINVAL;
}

/* The pages of an extent that exist, counting only those in the area. Dense ones count as many. */
static int huge_density(uintptr_t extent, struct parcc_range area)
{
    unsigned char present[HUGE_PAGE_COUNT];
    int count = 0, run = 0, longest = 0, i;
    if (PARCC_SYSCALL(SYS_mincore, extent + huge.offset, PARCC_HUGE_PAGE, present) != 0)
        return 0;
    for (i = 0; i < HUGE_PAGE_COUNT; i++) {
        uintptr_t page = extent + (uintptr_t)i * HUGE_SMALL_PAGE;
        run = present[i] & 1 && parcc_range_holds(area, page, page + 1) ? run + 1 : 0;
        count += run > 0;
        longest = run > longest ? run : longest;
    }
    return longest >= HUGE_DENSE_RUN && count < HUGE_DENSE_COUNT ? HUGE_DENSE_COUNT : count;
}

/* An extent that is full may be long finished, so only one with room leads further. */
static bool huge_tend_extent(uintptr_t extent, struct parcc_range area)
{
    int density = huge_density(extent, area), ahead = 1, i;
    if (density < HUGE_DENSE_COUNT)
        return false;
    for (i = 1; ahead < HUGE_AHEAD && huge_is_made(extent - i * PARCC_HUGE_PAGE); i++)
        ahead += 2;
    huge_make(extent);
    for (i = 1; density < HUGE_PAGE_COUNT && i <= ahead; i++)
        if (extent + i * PARCC_HUGE_PAGE < area.end)
            huge_make(extent + i * PARCC_HUGE_PAGE);
    return true;
}

static bool huge_tend_area(const struct parcc_range *notice)
{
    struct parcc_range area;
    area.end = __atomic_load_n(&notice->end, __ATOMIC_ACQUIRE);
    area.begin = __atomic_load_n(&notice->begin, __ATOMIC_RELAXED);
    uintptr_t extent = area.begin & -PARCC_HUGE_PAGE;
    bool worked = false;
    for (; area.end && extent < area.end && !huge.unsupported; extent += PARCC_HUGE_PAGE) {
        if (huge_is_made(extent))
            continue;
        long data = PARCC_SYSCALL(SYS_lseek, huge.file, extent, HUGE_SEEK_DATA);
        extent = (uintptr_t)data & -PARCC_HUGE_PAGE;
        if (data < 0 || extent >= area.end)
            break;
        worked |= !huge_is_made(extent) && huge_tend_extent(extent, area);
    }
    return worked;
}

static bool huge_tend(void)
{
    unsigned discards = __atomic_load_n(&huge.board->discards, __ATOMIC_RELAXED);
    bool worked = false;
    int area;
    if (discards != huge.discards)
        memset(huge.made, 0, HUGE_MEMO * sizeof *huge.made);
    huge.discards = discards;
    for (area = 0; area < PARCC_HUGE_AREAS; area++)
        worked |= huge_tend_area(&huge.board->areas[area]);
    return worked;
}

/* How much of the file is resident: while that stays the same, there is nothing to look for. */
static uint64_t huge_resident_blocks(void)
{
    enum { HUGE_AT_EMPTY_PATH = 0x1000, HUGE_STATX_BLOCKS = 0x400 };
    struct {
        uint64_t before[6], blocks, after[25];
    } status = {{0}, 0, {0}};
    PARCC_SYSCALL(SYS_statx, huge.file, "", HUGE_AT_EMPTY_PATH, HUGE_STATX_BLOCKS, &status);
    return status.blocks;
}

/* A short time slice lets this thread preempt its worker, from Linux 6.12 on. */
static void huge_ask_for_promptness(void)
{
    enum { HUGE_PR_SET_TIMERSLACK = 29, HUGE_SLICE_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t niceness, priority;
        uint64_t slice, deadline, period;
    } attributes;
    PARCC_SYSCALL(SYS_prctl, HUGE_PR_SET_TIMERSLACK, 1000);
    if (PARCC_SYSCALL(SYS_sched_getattr, 0, &attributes, sizeof attributes) == 0) {
        attributes.slice = HUGE_SLICE_NS;
        PARCC_SYSCALL(SYS_sched_setattr, 0, &attributes);
    }
}

static void *huge_run(void *unused)
{
    uint64_t seen = 0;
    long busy = parcc_os_nanoseconds();
    huge_ask_for_promptness();
    while (!huge.unsupported && !__atomic_load_n(&huge.board->stopped, __ATOMIC_RELAXED)) {
        long began = parcc_os_nanoseconds();
        uint64_t resident = huge_resident_blocks();
        bool worked = resident != seen && huge_tend();
        long now = parcc_os_nanoseconds(), rest = HUGE_QUICK_NS + (now - busy) / 16;
        seen = resident;
        if (worked) {
            busy = now;
            continue;
        }
        parcc_os_nap(HUGE_QUICK_NS + 4 * (now - began));
        if (rest > HUGE_DOZE_NS &&
            parcc_bell_sleep(&huge.board->bell, rest < HUGE_SLOW_NS ? rest : HUGE_SLOW_NS))
            busy = parcc_os_nanoseconds();
    }
    return unused;
}

PARCC_SHARED void parcc_huge_serve(int file, long offset)
{
    huge.file = file;
    huge.offset = offset;
    huge.board = parcc_os_page_size() == HUGE_SMALL_PAGE ? parcc_huge_board(file) : NULL;
    if (huge.board && huge.board->areas[PARCC_HUGE_DATA].end &&
        !__atomic_exchange_n(&huge.board->served, true, __ATOMIC_RELAXED) &&
        (huge.made = parcc_os_map(0, HUGE_MEMO * sizeof *huge.made, -1, 0)))
        parcc_os_thread(huge_run);
}
