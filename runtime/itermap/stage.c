/* Copies unshared memory to and from the guests' mirror, by reading and writing its file. */
#include "itermap/stage.h"

#include "itermap/changes.h"
#include "itermap/crew.h"
#include "shmdev/memory.h"
#include "shmdev/share.h"

enum { STAGE_PART = 1 << 16, STAGE_BATCH = 64 };

static struct {
    struct parcc_mirror mirror;
    bool sharing, held;
    uintptr_t displacement; /* from an address to its position in the file */
    parcc_spans written;
    struct parcc_buffer twin;
} stage_state;

PARCC_SHARED void parcc_stage_start(const struct parcc_mirror *mirror, bool shared)
{
    stage_state.mirror = *mirror;
    stage_state.sharing = shared;
}

PARCC_SHARED void parcc_stage_hold(void)
{
    stage_state.held = stage_state.sharing;
    if (stage_state.held && !parcc_share_hold()) {
        stage_state.sharing = false;
        stage_state.displacement = PARCC_DETACHED;
        parcc_crew_detach();
    }
}

PARCC_SHARED void parcc_stage_release(void)
{
    if (stage_state.held)
        parcc_share_release();
}

/* Leaves in `rest` the mapped bytes of any ranges, but for those that are `within` something.
 * Asking about the hull of a batch settles most rows without a look at each. */
static void stage_keep_outside(parcc_spans *rest, const parcc_spans *set,
                               bool (*within)(uintptr_t begin, uintptr_t end))
{
    static parcc_spans suspects;
    struct parcc_mapping mapping;
    long i, first;
    suspects.count = rest->count = 0;
    for (first = 0; first < set->count; first += STAGE_BATCH) {
        long end = PARCC_MIN(first + STAGE_BATCH, set->count);
        struct parcc_range hull = set->items[first];
        for (i = first; i < end; i++)
            parcc_range_widen(&hull, set->items[i]);
        for (i = within(hull.begin, hull.end) ? end : first; i < end; i++)
            if (!within(set->items[i].begin, set->items[i].end))
                *PARCC_PUSH(suspects) = set->items[i];
    }
    /* A box may overshoot its memory, so the suspects are judged mapping by mapping. */
    parcc_spans_normalize(&suspects);
    parcc_keep_mapped(&suspects);
    for (i = 0; i < suspects.count; i++) {
        uintptr_t at = suspects.items[i].begin, end = suspects.items[i].end;
        for (; at < end && parcc_memory_mapping(at, &mapping); at = mapping.range.end)
            if (!within(at, PARCC_MIN(end, mapping.range.end)))
                parcc_spans_add(rest, at, PARCC_MIN(end, mapping.range.end));
    }
}

static bool stage_in_windows(uintptr_t begin, uintptr_t end)
{
    return parcc_windows_hold(&stage_state.mirror.windows, begin, end);
}

static bool stage_in_place(uintptr_t begin, uintptr_t end)
{
    return stage_in_windows(begin, end) && (parcc_crew_size() == 1 || parcc_shared(begin, end));
}

PARCC_SHARED bool parcc_stage_survey(const parcc_spans *touched, long *staged_bytes)
{
    static parcc_spans unshared, unreachable;
    long i;
    /* A box may overshoot its array, and copying that would look like the program's mistake. */
    for (i = 0; i < touched->count; i++)
        if (parcc_memory_poisoned(touched->items[i].begin, touched->items[i].end))
            return false;
    stage_keep_outside(&unshared, touched, stage_in_place);
    stage_keep_outside(&unreachable, &unshared, stage_in_windows);
    *staged_bytes += parcc_spans_bytes(&unshared);
    return unreachable.count == 0;
}

/* Reads or writes the copy of a range. */
static bool stage_transfer(long call, const char *bytes, struct parcc_range range)
{
    while (range.begin < range.end) {
        long done = PARCC_SYSCALL(call, stage_state.mirror.file, bytes, range.end - range.begin,
                                  range.begin + stage_state.displacement);
        if (done <= 0 && done != -EINTR)
            return false;
        range.begin += PARCC_MAX(done, 0);
        bytes += PARCC_MAX(done, 0);
    }
    return true;
}

/* Rank 0 works on the originals, and a guest may take any chunk, so every write counts as partial.
 * Written bytes are copied from their twin, in case another thread changes them in between. */
PARCC_SHARED bool parcc_stage_in(const struct parcc_access *access)
{
    static parcc_spans only_read, all_written;
    parcc_spans *written = &stage_state.written;
    /* A write beyond a limit that the program has since set would raise SIGXFSZ. */
    bool copied = parcc_mirror_file_is_open(stage_state.mirror.file) &&
                  parcc_os_limit(PARCC_LIMIT_FILE) >= 2 * PARCC_DETACHED;
    long i;
    parcc_spans_copy(&all_written, &access->partial.ranges);
    parcc_spans_unite(&all_written, &access->full.ranges);
    stage_keep_outside(written, &all_written, parcc_shared);
    stage_keep_outside(&only_read, &access->needed.ranges, parcc_shared);
    parcc_spans_subtract(&only_read, written);
    for (i = 0; copied && i < only_read.count; i++)
        copied = stage_transfer(SYS_pwrite64, (char *)only_read.items[i].begin, only_read.items[i]);
    PARCC_BUFFER_CLEAR(stage_state.twin);
    for (i = 0; copied && i < written->count; i++) {
        struct parcc_range range = written->items[i];
        copied = stage_transfer(SYS_pwrite64,
                                parcc_buffer_add(&stage_state.twin, (char *)range.begin,
                                                 (long)(range.end - range.begin)),
                                range);
    }
    return copied;
}

PARCC_SHARED void parcc_stage_out(void)
{
    static struct parcc_buffer copy, changes;
    const char *twin = stage_state.twin.start;
    long i;
    parcc_log_grow(&copy.log, STAGE_PART);
    for (i = 0; i < stage_state.written.count; i++) {
        struct parcc_range range = stage_state.written.items[i], part;
        for (; range.begin < range.end; range.begin = part.end, twin += part.end - part.begin) {
            part =
                (struct parcc_range){range.begin, PARCC_MIN(range.begin + STAGE_PART, range.end)};
            if (!stage_transfer(SYS_pread64, copy.start, part))
                parcc_fail("cannot read back a loop's results");
            PARCC_BUFFER_CLEAR(changes);
            parcc_changes_find(&changes, part, twin, copy.start);
            parcc_changes_apply(changes.start, changes.log.next);
        }
    }
}
