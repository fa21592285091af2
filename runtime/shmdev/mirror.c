/* Choosing windows, and finding an offset at which they all fit. */
#include "shmdev/mirror.h"

#include "shmdev/memory.h"

#include <linux/mman.h>
#include <string.h>

static bool mirror_is_fenced;

PARCC_SHARED int parcc_mirror_file(void)
{
    return parcc_os_memory_file(2 * PARCC_DETACHED);
}

/* No other file is this long. */
PARCC_SHARED bool parcc_mirror_file_is_open(int file)
{
    return parcc_os_file_usage(file).size == 2 * PARCC_DETACHED;
}

PARCC_SHARED bool parcc_windows_hold(const struct parcc_windows *windows, uintptr_t begin,
                                     uintptr_t end)
{
    int i;
    for (i = 0; i < PARCC_WINDOWS; i++)
        if (parcc_range_holds(windows->ranges[i], begin, end))
            return true;
    return false;
}

static struct parcc_range mirror_window(const struct parcc_mirror *mirror, int i)
{
    struct parcc_range window = mirror->windows.ranges[i];
    return (struct parcc_range){window.begin + mirror->offset, window.end + mirror->offset};
}

static void mirror_unmap(const struct parcc_mirror *mirror, int windows)
{
    while (windows-- > 0) {
        struct parcc_range window = mirror_window(mirror, windows);
        if (window.begin != window.end)
            parcc_os_unmap(window.begin, window.end - window.begin);
    }
}

static bool mirror_try(struct parcc_mirror *mirror, long offset)
{
    int i;
    mirror->offset = offset;
    for (i = 0; i < PARCC_WINDOWS; i++) {
        struct parcc_range window = mirror_window(mirror, i);
        if (window.begin != window.end &&
            ((long)window.begin <= 0 || !parcc_os_map(window.begin, window.end - window.begin,
                                                      mirror->file, window.begin - offset))) {
            mirror_unmap(mirror, i);
            return false;
        }
    }
    return true;
}

/* Tries offsets of either sign, from the size of the address space down to a few huge pages. */
static bool mirror_probe(struct parcc_mirror *mirror)
{
    long scale;
    for (scale = 1L << 46; scale >= (long)PARCC_HUGE_PAGE; scale /= 2)
        if (mirror_try(mirror, -3 * scale) || mirror_try(mirror, -2 * scale) ||
            mirror_try(mirror, 3 * scale) || mirror_try(mirror, 2 * scale))
            return true;
    mirror->offset = 0;
    return false;
}

/* A core dump would fill in every hole. */
static void mirror_keep_out_of_dumps(const struct parcc_mirror *mirror)
{
    int i;
    for (i = 0; i < PARCC_WINDOWS; i++) {
        struct parcc_range window = mirror_window(mirror, i);
        PARCC_SYSCALL(SYS_madvise, window.begin, window.end - window.begin, MADV_DONTDUMP);
    }
}

PARCC_SHARED bool parcc_mirror_open(struct parcc_mirror *mirror)
{
    if (mirror->file < 0 || !mirror_probe(mirror))
        return false;
    mirror_keep_out_of_dumps(mirror);
    return true;
}

static void mirror_protect(const struct parcc_mirror *mirror, uintptr_t begin, uintptr_t end,
                           int protection)
{
    int i;
    for (i = 0; i < PARCC_WINDOWS; i++) {
        struct parcc_range window = mirror->windows.ranges[i];
        uintptr_t from = PARCC_MAX(begin, window.begin), to = PARCC_MIN(end, window.end);
        if (from < to)
            PARCC_SYSCALL(SYS_mprotect, from + mirror->offset, to - from, protection);
    }
}

/* What is open stays open throughout, as a transfer may be under way. */
PARCC_SHARED void parcc_mirror_fence(const struct parcc_mirror *mirror,
                                     const struct parcc_zones *zones)
{
    const struct parcc_range *hull;
    uintptr_t reached = 0;
    if (!mirror->offset || (mirror_is_fenced && memcmp(&parcc_zones, zones, sizeof *zones) == 0))
        return;
    parcc_zones = *zones;
    mirror_is_fenced = true;
    for (hull = zones->hulls; hull < zones->hulls + PARCC_ZONES; hull++) {
        if (!hull->end)
            continue;
        mirror_protect(mirror, reached, hull->begin, PROT_NONE);
        mirror_protect(mirror, hull->begin, hull->end, PROT_READ | PROT_WRITE);
        reached = PARCC_MAX(reached, hull->end);
    }
    mirror_protect(mirror, reached, UINTPTR_MAX, PROT_NONE);
}

PARCC_SHARED bool parcc_mirror_detach(const struct parcc_mirror *mirror)
{
    bool ok = true;
    int i;
    for (i = 0; i < PARCC_WINDOWS; i++)
        ok &= parcc_os_remap(mirror_window(mirror, i), MAP_SHARED, mirror->file,
                             PARCC_DETACHED + mirror->windows.ranges[i].begin);
    mirror_keep_out_of_dumps(mirror);
    mirror_is_fenced = false;
    return ok;
}

static struct parcc_range mirror_round_out(uintptr_t begin, uintptr_t end)
{
    return (struct parcc_range){begin & -PARCC_HUGE_PAGE, parcc_round_up(end, PARCC_HUGE_PAGE)};
}

/* A worker's address space is much like rank 0's, so what fits here is likely to fit there. */
static bool mirror_fits(struct parcc_mirror *trial)
{
    if (!mirror_probe(trial))
        return false;
    mirror_unmap(trial, PARCC_WINDOWS);
    return true;
}

PARCC_SHARED void parcc_windows_choose(struct parcc_windows *windows)
{
    const struct parcc_layout *layout = &parcc_layout;
    struct parcc_mirror trial = {.file = parcc_mirror_file()};
    struct parcc_range *ranges = trial.windows.ranges;
    /* Arguments and the environment lie above the first frame. */
    ranges[0] = mirror_round_out(layout->image.begin, layout->stack.end + PARCC_HUGE_PAGE);
    if (!mirror_fits(&trial)) {
        ranges[0] = mirror_round_out(layout->image.begin, layout->image.end);
        ranges[1] = mirror_round_out(layout->heap.begin, layout->heap_limit);
        ranges[2] = mirror_round_out(layout->stack.begin, layout->stack.end);
        /* Without PIE or address randomization, the image and stack are at the very ends. */
        if (!mirror_fits(&trial))
            ranges[2] = (struct parcc_range){0, 0};
    }
    parcc_os_close(trial.file);
    *windows = trial.windows;
}
