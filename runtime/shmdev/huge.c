/* Read-ahead for page faults.
 *
 * Most systems give shared memory no transparent huge pages, but MADV_COLLAPSE makes one on
 * request, for about the cost of thirty small faults. Making them all at allocation would make
 * sparse arrays resident. So a thread watches which 2 MiB extents the program is filling, makes
 * those huge, and runs ahead by a distance that grows with the run of extents behind.
 *
 * It looks often while it finds work, and then at intervals in proportion to the time since it last
 * did. So its lateness, like its own cost, stays a small part of the program's time.
 *
 * In a region no core is idle, but the footprint is known. Rank 0 then makes the pages itself. */
#include "shmdev/huge.h"

#include "shmdev/mirror.h"
#include "shmdev/wait.h"

#include <errno.h>
#include <limits.h>
#include <linux/mman.h>

enum {
    HUGE_MADV_POPULATE_READ = 22,
    HUGE_MADV_COLLAPSE = 25,
    HUGE_SEEK_DATA = 3,
    HUGE_PAGE_COUNT = 512,
    HUGE_SMALL_PAGE = PARCC_HUGE_PAGE / HUGE_PAGE_COUNT,
    HUGE_DENSE_RUN = 24,          /* adjacent pages that show an extent is being filled */
    HUGE_DENSE_COUNT = 128,       /* or as many, anywhere in it */
    HUGE_LAVISH_COUNT = 30,       /* cost as much as a huge one, and will do in a small program */
    HUGE_LAVISH_BLOCKS = 1 << 20, /* of 512 bytes */
    HUGE_LATE = 16,               /* extents of small pages to replace for each scan */
    HUGE_AHEAD = 32,              /* extents, at most */
    HUGE_MEMO = 1 << 15,
    HUGE_WORTH_NS = 1300000, /* about what the small faults of one extent cost */
    HUGE_CREDIT_NS = 4000000,
    HUGE_PAUSE_FACTOR = 64,
    HUGE_QUICK_NS = 50000,
    HUGE_DOZE_NS = 400000, /* longer sleeps can be ended by the bell */
    HUGE_SLOW_NS = 20000000
};

/* What rank 0 and the thread tell each other, in the file at the position of the null pointer. */
struct huge_board {
    struct parcc_range areas[PARCC_HUGE_AREAS];
    uintptr_t needed_begin, needed_end; /* extents that rank 0 is waiting for */
    long paused_until;                  /* no huge pages are made before this time */
    bool served, stopped;
    struct parcc_bell bell;
    uint32_t made[HUGE_MEMO]; /* a hash table of the numbers of the extents dealt with */
};

static struct {
    struct huge_board *board;
    int file;
    uintptr_t view; /* room to map one extent */
    /* The thread's. */
    uint64_t resident;         /* blocks of the file */
    uintptr_t late[HUGE_LATE]; /* dense extents of small pages, from the last scan */
    int late_count;
} huge;

PARCC_SHARED bool parcc_huge_start(int file)
{
    huge.file = file;
    huge.board = parcc_os_map(0, sizeof *huge.board, file, 0);
    huge.view =
        parcc_round_up((uintptr_t)parcc_os_map(0, 2 * PARCC_HUGE_PAGE, -1, 0), PARCC_HUGE_PAGE);
    if (huge.board && !huge.board->paused_until)
        huge.board->paused_until =
            parcc_os_nanoseconds() - (long)HUGE_CREDIT_NS * HUGE_PAUSE_FACTOR;
    return huge.board && huge.view;
}

static bool huge_look_at(uintptr_t extent)
{
    struct parcc_range view = {huge.view, huge.view + PARCC_HUGE_PAGE};
    return parcc_os_remap(view, MAP_SHARED, huge.file, extent);
}

PARCC_SHARED void parcc_huge_expect(void)
{
    parcc_bell_ring(&huge.board->bell);
}

PARCC_SHARED void parcc_huge_watch(enum parcc_huge_area area, struct parcc_range range)
{
    __atomic_store_n(&huge.board->areas[area].begin, range.begin, __ATOMIC_RELAXED);
    __atomic_store_n(&huge.board->areas[area].end, range.end, __ATOMIC_RELEASE);
}

PARCC_SHARED void parcc_huge_stop(void)
{
    __atomic_store_n(&huge.board->stopped, true, __ATOMIC_RELAXED);
}

static uint32_t huge_number(uintptr_t extent)
{
    return (uint32_t)(extent / PARCC_HUGE_PAGE);
}

static bool huge_is_made(uintptr_t extent)
{
    uint32_t number = huge_number(extent);
    return __atomic_load_n(&huge.board->made[number % HUGE_MEMO], __ATOMIC_RELAXED) == number;
}

static void huge_note(uintptr_t extent, bool made)
{
    uint32_t number = huge_number(extent);
    __atomic_store_n(&huge.board->made[number % HUGE_MEMO], made ? number : 0, __ATOMIC_RELAXED);
}

PARCC_SHARED void parcc_huge_forget(struct parcc_range range)
{
    uintptr_t extent;
    for (extent = range.begin & -PARCC_HUGE_PAGE; extent < range.end; extent += PARCC_HUGE_PAGE)
        huge_note(extent, false);
}

static bool huge_pays(void)
{
    return parcc_os_nanoseconds() >= __atomic_load_n(&huge.board->paused_until, __ATOMIC_RELAXED);
}

/* A huge page can cost more than the faults that it saves: when the kernel must compact memory for
 * it, or a hypervisor has taken back the free ones. Losses beyond earlier gains and a small credit
 * are made good by a pause, which keeps them to a fixed part of the time. */
static void huge_account(long began)
{
    long loss = parcc_os_nanoseconds() - began - HUGE_WORTH_NS;
    __atomic_add_fetch(&huge.board->paused_until, loss * HUGE_PAUSE_FACTOR, __ATOMIC_RELAXED);
}

/* The kernel refuses an extent with no page at all, and usually one that is being filled. */
static bool huge_make(uintptr_t extent)
{
    if (huge_is_made(extent) || !huge_pays() || !huge_look_at(extent))
        return false;
    long began = parcc_os_nanoseconds();
    PARCC_SYSCALL(SYS_madvise, huge.view, HUGE_SMALL_PAGE, HUGE_MADV_POPULATE_READ);
    long result = PARCC_SYSCALL(SYS_madvise, huge.view, PARCC_HUGE_PAGE, HUGE_MADV_COLLAPSE);
    huge_note(extent, result != -EAGAIN);
    if (result == 0)
        huge_account(began);
    else if (result == -EINVAL) /* the kernel is older than 6.1, or forbids it */
        __atomic_store_n(&huge.board->paused_until, LONG_MAX / 2, __ATOMIC_RELAXED);
    return result == 0;
}

/* Small pages that are already there make the program's faults about as cheap as private ones. */
static bool huge_provide(uintptr_t extent)
{
    if (huge_pays())
        return huge_make(extent);
    huge_note(extent, true);
    return PARCC_SYSCALL(SYS_fallocate, huge.file, 0, extent, PARCC_HUGE_PAGE) == 0;
}

/* Rank 0 works upwards and the thread downwards, until they meet. */
PARCC_SHARED void parcc_huge_make_all(struct parcc_range range)
{
    uintptr_t extent = range.begin & -PARCC_HUGE_PAGE;
    uintptr_t end = parcc_round_up(range.end, PARCC_HUGE_PAGE);
    while (extent < end && huge_is_made(extent))
        extent += PARCC_HUGE_PAGE;
    if (extent >= end || !huge_pays() || !parcc_mirror_file_is_open(huge.file))
        return;
    __atomic_store_n(&huge.board->needed_end, end, __ATOMIC_RELAXED);
    for (; extent < end && huge_pays(); extent += PARCC_HUGE_PAGE) {
        __atomic_store_n(&huge.board->needed_begin, extent + PARCC_HUGE_PAGE, __ATOMIC_RELEASE);
        parcc_bell_ring(&huge.board->bell);
        huge_make(extent);
        /* A second attempt at every entry to a region would cost more than it could gain. */
        huge_note(extent, true);
    }
    __atomic_store_n(&huge.board->needed_begin, 0, __ATOMIC_RELAXED);
}

/* Makes the last extent that rank 0 is waiting for, if there is one. */
static bool huge_help(void)
{
    uintptr_t begin = __atomic_load_n(&huge.board->needed_begin, __ATOMIC_ACQUIRE);
    uintptr_t extent = __atomic_load_n(&huge.board->needed_end, __ATOMIC_RELAXED);
    while (begin && extent > begin && huge_is_made(extent - PARCC_HUGE_PAGE))
        extent -= PARCC_HUGE_PAGE;
    return begin && extent > begin && huge_make(extent - PARCC_HUGE_PAGE);
}

/* The first extent from this one on that has a page, or the area's end. */
static uintptr_t huge_next_used(uintptr_t extent, struct parcc_range area)
{
    if (extent >= area.end || huge_is_made(extent))
        return extent;
    long data = PARCC_SYSCALL(SYS_lseek, huge.file, extent, HUGE_SEEK_DATA);
    return data < 0 ? area.end : (uintptr_t)data & -PARCC_HUGE_PAGE;
}

static bool huge_is_dense(uintptr_t extent, struct parcc_range area)
{
    unsigned char present[HUGE_PAGE_COUNT];
    int count = 0, run = 0, i;
    if (!huge_look_at(extent) ||
        PARCC_SYSCALL(SYS_mincore, huge.view, PARCC_HUGE_PAGE, present) != 0)
        return false;
    for (i = 0; i < HUGE_PAGE_COUNT && run < HUGE_DENSE_RUN; i++) {
        uintptr_t page = extent + (uintptr_t)i * HUGE_SMALL_PAGE;
        run = present[i] & 1 && parcc_range_holds(area, page, page + 1) ? run + 1 : 0;
        count += run > 0;
    }
    return run >= HUGE_DENSE_RUN ||
           count >= (huge.resident < HUGE_LAVISH_BLOCKS ? HUGE_LAVISH_COUNT : HUGE_DENSE_COUNT);
}

/* If the program has not gone past `extent`, makes what follows, but for what it reaches first. */
static bool huge_run_ahead(uintptr_t extent, int behind, struct parcc_range area)
{
    int ahead = behind < HUGE_AHEAD / 4 ? 4 * behind : HUGE_AHEAD, made = 0;
    for (extent += PARCC_HUGE_PAGE; ahead-- > 0 && extent < area.end; extent += PARCC_HUGE_PAGE) {
        if (huge_next_used(extent, area) != extent)
            made += huge_provide(extent);
        else if (!made)
            break;
    }
    return made > 0;
}

/* Whether there was anything to run ahead of. */
static bool huge_scan(const struct parcc_range *notice)
{
    struct parcc_range area;
    area.end = __atomic_load_n(&notice->end, __ATOMIC_ACQUIRE);
    area.begin = __atomic_load_n(&notice->begin, __ATOMIC_RELAXED);
    uintptr_t expected = area.begin & -PARCC_HUGE_PAGE, extent;
    bool worked = false;
    int behind = 0;
    for (; (extent = huge_next_used(expected, area)) < area.end;
         expected = extent + PARCC_HUGE_PAGE) {
        bool filling = !huge_is_made(extent) && huge_is_dense(extent, area);
        behind = filling || huge_is_made(extent) ? 1 + (extent == expected ? behind : 0) : 0;
        if (filling && huge.late_count < HUGE_LATE)
            huge.late[huge.late_count++] = extent;
        worked |= filling && huge_run_ahead(extent, behind, area);
    }
    return worked;
}

/* Replacing small pages is slower than making a fresh huge one, and less urgent. A table that is
 * probed at random has many to replace at once, and a scan for each would be too slow. */
static bool huge_tend(void)
{
    bool ran_ahead = false, replaced = false;
    int i;
    huge.late_count = 0;
    for (i = 0; i < PARCC_HUGE_AREAS; i++)
        ran_ahead |= huge_scan(&huge.board->areas[i]);
    for (i = 0; !ran_ahead && i < huge.late_count; i++)
        replaced |= huge_make(huge.late[i]);
    return ran_ahead || replaced;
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
    while (!__atomic_load_n(&huge.board->stopped, __ATOMIC_RELAXED)) {
        long began = parcc_os_nanoseconds();
        /* While as much of the file is resident as before, there is nothing to look for. */
        huge.resident = parcc_os_file_usage(huge.file).blocks;
        bool worked = huge_help() || (huge.resident != seen && huge_tend());
        long now = parcc_os_nanoseconds(), rest = HUGE_QUICK_NS + (now - busy) / 16;
        seen = worked ? 0 : huge.resident;
        if (worked) {
            busy = now;
            continue;
        }
        parcc_os_nap(HUGE_QUICK_NS + (rest > HUGE_DOZE_NS ? 8 : 1) * (now - began));
        if (rest > HUGE_DOZE_NS &&
            parcc_bell_sleep(&huge.board->bell, rest < HUGE_SLOW_NS ? rest : HUGE_SLOW_NS))
            busy = parcc_os_nanoseconds();
    }
    return unused;
}

PARCC_SHARED void parcc_huge_serve(int file)
{
    if (file >= 0 && parcc_os_page_size() == HUGE_SMALL_PAGE && parcc_huge_start(file) &&
        huge.board->areas[PARCC_HUGE_DATA].end &&
        !__atomic_exchange_n(&huge.board->served, true, __ATOMIC_RELAXED))
        parcc_os_thread(huge_run);
}
