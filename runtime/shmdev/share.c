/* In-place sharing.
 *
 * One sparse memory file stands for rank 0's address space: a byte's position is its address. At
 * start-up rank 0 copies into it what it has touched of the executable's image and the main stack,
 * and maps the file over them; the heap grows on it. Workers map the file too (mirror.h), so an
 * array is the same pages in every rank and nothing is copied. The file has no name, and goes with
 * the last process that has it.
 *
 * - Constants, relocated ones too, are copied and not remapped: they never change.
 * - Only touched pages of bss are copied, and the allocator punches holes where memory is freed, so
 *   sparse data stays sparse. Unlike private memory, though, a page becomes resident when read.
 * - A file mapping cannot grow down. So the stack is mapped at its full depth, over a private page
 *   that can, for programs that raise their limit or have none.
 * - Faults on shared memory cost nearly three times the usual. A worker wins that back (huge.h).
 * - A child of fork must not write its parent's memory. So before a fork everything is remapped
 *   privately, which copies nothing and is safe while other threads run. From then on nobody writes
 *   those parts of the file, and data travels as it does to other nodes.
 *
 * Any step may fail, which leaves that memory private and parcc_shared false for it. */
#include "shmdev/share.h"

#include "shmdev/heap.h"
#include "shmdev/huge.h"
#include "shmdev/mirror.h"
#include "shmdev/zones.h"

#include <linux/mman.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    int file;
    bool on, image, stack;     /* whether anything is shared, the heap included; and these too */
    uintptr_t frame;           /* while the stack is being moved, the lowest address that matters */
    bool in_region, remapping; /* locks, taken in this order */
} share;

static __thread bool share_is_holding; /* this thread, between hold and release */

/* Returns false, without the lock, if sharing is off. */
static bool share_lock(bool *lock)
{
    while (__atomic_load_n(&share.on, __ATOMIC_ACQUIRE)) {
        if (__atomic_exchange_n(lock, true, __ATOMIC_ACQUIRE))
            PARCC_SYSCALL(SYS_sched_yield);
        else if (__atomic_load_n(&share.on, __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

static void share_unlock(bool *lock)
{
    __atomic_store_n(lock, false, __ATOMIC_RELEASE);
}

PARCC_SHARED bool parcc_share_hold(void)
{
    return share_is_holding = share_lock(&share.in_region);
}

PARCC_SHARED void parcc_share_release(void)
{
    share_is_holding = false;
    share_unlock(&share.in_region);
}

PARCC_SHARED bool parcc_shared(uintptr_t begin, uintptr_t end)
{
    return share.on && (parcc_range_holds(parcc_layout.heap, begin, end) ||
                        (share.image && parcc_range_holds(parcc_layout.image, begin, end)) ||
                        (share.stack && parcc_range_holds(parcc_layout.stack, begin, end)));
}

static struct parcc_range share_data(void)
{
    return (struct parcc_range){parcc_layout.data, parcc_layout.image.end};
}

static bool share_remap(struct parcc_range range, int flags)
{
    return parcc_os_remap(range, flags, share.file, range.begin);
}

static bool share_copy(uintptr_t begin, uintptr_t end)
{
    long copied = 1;
    for (; begin < end && copied > 0; begin += copied)
        copied = PARCC_SYSCALL(SYS_pwrite64, share.file, begin, end - begin, begin);
    return copied > 0;
}

/* Copies the pages that are present or swapped out. The others are zero. */
static bool share_copy_touched(uintptr_t begin, uintptr_t end)
{
    enum { SHARE_BATCH = 512, SHARE_PRESENT_OR_SWAPPED = 62 };
    uint64_t entries[SHARE_BATCH];
    uintptr_t page = parcc_os_page_size(), i;
    int pagemap = parcc_os_open("/proc/self/pagemap");
    bool ok = pagemap >= 0;
    for (i = 0; ok && begin < end; i = (i + 1) % SHARE_BATCH, begin += page) {
        if (i == 0)
            ok = PARCC_SYSCALL(SYS_pread64, pagemap, entries, sizeof entries,
                               begin / page * sizeof *entries) == (long)sizeof entries;
        if (ok && entries[i] >> SHARE_PRESENT_OR_SWAPPED)
            ok = share_copy(begin, begin + page);
    }
    parcc_os_close(pagemap);
    return ok;
}

/* Nothing may write to static data between the copy and the remapping. */
static bool share_move_image(void)
{
    return share_copy(parcc_layout.image.begin, parcc_layout.bss) &&
           share_copy_touched(parcc_layout.bss, parcc_layout.image.end) &&
           share_remap(share_data(), MAP_SHARED);
}

/* Runs on a temporary stack. */
static void share_move_idle_stack(void)
{
    struct parcc_range stack = parcc_layout.stack;
    uintptr_t page = parcc_os_page_size();
    share.stack = share_copy(share.frame, stack.end) && share_remap(stack, MAP_SHARED);
    if (share.stack)
        PARCC_SYSCALL(SYS_mmap, stack.begin - page, page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN | MAP_FIXED_NOREPLACE, -1, 0);
}

/* The kernel shows a command line and environment only from private memory, and the top shared page
 * may hold their start. So it is pointed at a copy, by a call that takes the other bounds too. */
static void share_keep_command_line(void)
{
    enum { SHARE_PR_SET_MM = 35, SHARE_PR_SET_MM_MAP = 14 };
    uintptr_t field[PARCC_STATUS_FIELDS];
    parcc_os_status(field);
    uintptr_t begin = field[48], size = field[51] - begin;
    char *copy = begin && begin < parcc_layout.stack.end ? parcc_os_map(0, size, -1, 0) : NULL;
    if (!copy)
        return;
    uintptr_t shift = (uintptr_t)memcpy(copy, (void *)begin, size) - begin;
    struct {
        uint64_t code[2], data[2], heap[2], stack, arguments[2], environment[2], auxiliary;
        int32_t auxiliary_size, executable;
    } bounds = {{field[26], field[27]},
                {field[45], field[46]},
                {field[47], PARCC_SYSCALL(SYS_brk, 0)},
                field[28],
                {field[48] + shift, field[49] + shift},
                {field[50] + shift, field[51] + shift},
                0,
                0,
                -1};
    PARCC_SYSCALL(SYS_prctl, SHARE_PR_SET_MM, SHARE_PR_SET_MM_MAP, &bounds, sizeof bounds);
}

static void share_move_stack(void)
{
    enum { SHARE_TEMPORARY_STACK = 64 << 10 };
    struct parcc_mapping lowest;
    /* The lowest mapping within reach must be the stack itself. */
    if (parcc_layout.executable_stack || !parcc_memory_mapping(parcc_layout.stack.begin, &lowest) ||
        lowest.range.end < parcc_layout.stack.end || lowest.range.begin < parcc_layout.stack.begin)
        return;
    /* The frames of the switch itself lie within a few pages of this one. */
    share.frame = (uintptr_t)__builtin_frame_address(0) - 4 * parcc_os_page_size();
    if (share.frame < lowest.range.begin)
        share.frame = lowest.range.begin;
    parcc_os_on_stack(SHARE_TEMPORARY_STACK, share_move_idle_stack);
    share_keep_command_line();
}

/* With strict accounting, running out of shared pages is a signal and not a null from malloc. */
static bool share_is_safe(void)
{
    char mode[4];
    return parcc_malloc_is_ours() &&
           *parcc_os_read("/proc/sys/vm/overcommit_memory", mode, sizeof mode) != '2';
}

PARCC_SHARED int parcc_share_start(void)
{
    if (!share_is_safe() || (share.file = parcc_mirror_file()) < 0)
        return -1;
    if (!parcc_huge_start(share.file)) {
        parcc_os_close(share.file);
        return -1;
    }
    share.image = share_move_image();
    share_move_stack();
    share.on = true;
    if (share.image)
        parcc_huge_watch(PARCC_HUGE_DATA, share_data());
    if (share.stack)
        parcc_huge_watch(PARCC_HUGE_STACK, parcc_layout.stack);
    parcc_os_at_fork(parcc_share_stop, NULL, NULL);
    return share.file;
}

static void share_abort(const char *reason)
{
    fprintf(stderr, "parcc: %s; set PARCC_TRANSPORT=mpi\n", reason);
    abort();
}

/* From the next write on, each page is a copy. */
static bool share_make_private(struct parcc_range range)
{
    parcc_os_deregister(range.begin, range.end - range.begin);
    return share_remap(range, MAP_PRIVATE);
}

PARCC_SHARED void parcc_share_stop(void)
{
    if (share_is_holding) /* the region cannot end before the handler returns */
        share_abort("a signal handler forked, or changed a mapping, during a split loop");
    if (!share_lock(&share.in_region) || !share_lock(&share.remapping))
        return;
    parcc_huge_stop();
    if (!parcc_mirror_file_is_open(share.file) || !share_make_private(parcc_layout.heap) ||
        (share.image && !share_make_private(share_data())) ||
        (share.stack && !share_make_private(parcc_layout.stack)))
        share_abort("cannot make shared memory private again");
    __atomic_store_n(&share.on, false, __ATOMIC_RELEASE);
}

/* Rows that were allocated one by one count as one range. */
PARCC_SHARED void parcc_share_prepare(const struct parcc_range *ranges, long count, double work)
{
    enum { SHARE_BYTES_FOR_OPERATION = 32, SHARE_WORTH_HUGE = 512 << 10 };
    uintptr_t bytes = 0;
    long i;
    for (i = 0; share.on && i < count; i++)
        bytes += ranges[i].end - ranges[i].begin;
    if (bytes < SHARE_WORTH_HUGE || (double)bytes > SHARE_BYTES_FOR_OPERATION * work)
        return;
    for (i = 0; i < count;) {
        struct parcc_range run = ranges[i++];
        while (i < count && ranges[i].begin - run.end <= 2 * (ranges[i].end - ranges[i].begin))
            run.end = ranges[i++].end;
        if (run.end - run.begin >= SHARE_WORTH_HUGE && parcc_shared(run.begin, run.end))
            parcc_huge_make_all(run);
    }
}

PARCC_SHARED bool parcc_share_resize_heap(uintptr_t end)
{
    struct parcc_range *heap = &parcc_layout.heap;
    bool shared = share_lock(&share.remapping), ok = true;
    if (end > heap->end)
        ok = (!shared || parcc_mirror_file_is_open(share.file)) &&
             parcc_os_map(heap->end, end - heap->end, shared ? share.file : -1,
                          shared ? heap->end : 0);
    else
        parcc_os_unmap(end, heap->end - end);
    if (ok)
        __atomic_store_n(&heap->end, end, __ATOMIC_RELAXED);
    parcc_zone_widen(PARCC_ZONE_HEAP, *heap);
    if (shared) {
        parcc_huge_watch(PARCC_HUGE_HEAP, *heap);
        share_unlock(&share.remapping);
    }
    return ok;
}

PARCC_SHARED void parcc_share_discard(struct parcc_range range)
{
    size_t size = range.end - range.begin;
    parcc_os_deregister(range.begin, size);
    bool locked = share_lock(&share.remapping), done;
    if (locked && parcc_shared(range.begin, range.end)) {
        done = PARCC_SYSCALL(SYS_madvise, range.begin, size, MADV_REMOVE) == 0;
        parcc_huge_forget(range);
    } else {
        done = parcc_os_remap(range, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    if (locked)
        share_unlock(&share.remapping);
    if (!done)
        memset((void *)range.begin, 0, size);
}

/* Private memory can ask for huge pages itself, which a block too large to be dense should not. */
PARCC_SHARED void parcc_share_expect(struct parcc_range range)
{
    size_t size = range.end - range.begin;
    if (__atomic_load_n(&share.on, __ATOMIC_RELAXED))
        parcc_huge_expect();
    else if (size >= 2 * PARCC_HUGE_PAGE && size <= 256 * PARCC_HUGE_PAGE)
        PARCC_SYSCALL(SYS_madvise, range.begin, size, MADV_HUGEPAGE);
}
