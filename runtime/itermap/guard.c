/* The guard. The boxes of a piece are gathered into clusters whose bytes do not interleave, such as
 * the planes of one array. Each cluster is reduced to the range that it writes and the ranges that
 * it only reads. The writes are sorted, and each read is looked up among them. Written rows mostly
 * come in order and neighbouring reads land close together, so many rows take linear time. */
#include "itermap/footprint.h"

#include "shmdev/memory.h"

#include <signal.h>

enum { GUARD_MOST_CLUSTERS = 64 };

struct guard_cluster {
    struct parcc_range touched, written;
    long size;
    int rank;
    struct parcc_dim hull[PARCC_MOST_DIMS];
};

struct guard_state {
    struct parcc_footprint footprint;
    parcc_spans *reads;
    struct parcc_memo *memo; /* until it has been consulted */
    const struct parcc_memo_entry *remembered;
    int clusters; /* of the current piece */
};

static struct guard_cluster guard_clusters[GUARD_MOST_CLUSTERS];
static parcc_spans guard_writes, guard_kept, guard_roamed;

static void guard_absorb(struct guard_cluster *cluster, struct parcc_range touched,
                         struct parcc_range written, long size, int rank,
                         const struct parcc_dim *dims)
{
    int i;
    parcc_range_widen(&cluster->touched, touched);
    parcc_range_widen(&cluster->written, written);
    for (i = 0; i < rank; i++) {
        if (i >= cluster->rank)
            cluster->hull[i] = dims[i];
        cluster->hull[i].first = PARCC_MIN(cluster->hull[i].first, dims[i].first);
        cluster->hull[i].last = PARCC_MAX(cluster->hull[i].last, dims[i].last);
    }
    cluster->rank = PARCC_MAX(cluster->rank, rank);
    cluster->size = PARCC_MAX(cluster->size, size);
}

static bool guard_meet(struct parcc_range a, struct parcc_range b)
{
    return a.begin < b.end && b.begin < a.end;
}

/* Joins clusters that have grown into each other. */
static void guard_join_clusters(struct guard_state *guard)
{
    struct guard_cluster *all = guard_clusters;
    int i, j;
    for (i = 0; i < guard->clusters; i++) {
        for (j = 0; j < i && !guard_meet(all[i].touched, all[j].touched); j++)
            ;
        if (j < i) {
            guard_absorb(&all[j], all[i].touched, all[i].written, all[i].size, all[i].rank,
                         all[i].hull);
            all[i] = all[--guard->clusters];
            i = 0;
        }
    }
}

static void guard_take_box(struct parcc_footprint *footprint, int mode, struct parcc_range hull,
                           long size, int rank, const struct parcc_dim *dims)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    struct guard_cluster *cluster = guard_clusters, *end = cluster + guard->clusters;
    while (cluster < end && cluster < guard_clusters + GUARD_MOST_CLUSTERS - 1 &&
           !guard_meet(cluster->touched, hull))
        cluster++;
    if (cluster == end) {
        guard->clusters++;
        cluster->touched = cluster->written = PARCC_NO_RANGE;
        cluster->size = cluster->rank = 0;
    }
    guard_absorb(cluster, hull, mode & PARCC_WRITE ? hull : PARCC_NO_RANGE, size, rank, dims);
}

/* Subscripts name distinct bytes if each stride steps over all that the smaller strides reach. */
static bool guard_injective(const struct guard_cluster *cluster)
{
    struct parcc_axis axes[PARCC_MOST_DIMS];
    int i, count = parcc_footprint_axes(cluster->rank, cluster->hull, axes);
    uintptr_t reach = cluster->size, more;
    for (i = 0; i < count; i++)
        if (axes[i].stride < reach ||
            __builtin_mul_overflow(axes[i].stride, axes[i].steps, &more) ||
            __builtin_add_overflow(reach, more, &reach))
            return false;
    return true;
}

/* The ranges of one piece are made disjoint, so that any overlap is between two pieces. */
static void guard_end_piece(struct parcc_footprint *footprint)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    const struct guard_cluster *cluster;
    guard_join_clusters(guard);
    for (cluster = guard_clusters; guard->clusters > 0; cluster++, guard->clusters--) {
        if (cluster->written.end) {
            footprint->failed |= !guard_injective(cluster);
            *PARCC_PUSH(guard_writes) = cluster->written;
            parcc_spans_add(guard->reads, cluster->touched.begin, cluster->written.begin);
            parcc_spans_add(guard->reads, cluster->written.end, cluster->touched.end);
        } else {
            parcc_spans_add(guard->reads, cluster->touched.begin, cluster->touched.end);
        }
    }
}

static bool guard_writes_overlap(const parcc_spans *writes)
{
    long i;
    for (i = 1; i < writes->count; i++)
        if (writes->items[i].begin < writes->items[i - 1].end)
            return true;
    return false;
}

/* The first write that ends after `address`, or the count. Tries `near` and the next one first. */
static long guard_find(const parcc_spans *writes, uintptr_t address, long near)
{
    long low = 0, high = writes->count;
    if (near == 0 || writes->items[near - 1].end <= address)
        low = near;
    if (near + 1 < high && writes->items[near + 1].end > address)
        high = near + 1;
    while (low < high) {
        long middle = (low + high) / 2;
        if (writes->items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool guard_reads_overlap(const parcc_spans *reads, const parcc_spans *writes)
{
    long i, at = 0;
    for (i = 0; i < reads->count; i++) {
        at = guard_find(writes, reads->items[i].begin, at);
        if (at < writes->count && writes->items[at].begin < reads->items[i].end)
            return true;
    }
    return false;
}

static bool guard_faults_are_handled(void)
{
    unsigned long action[4] = {0};
    PARCC_SYSCALL(SYS_rt_sigaction, SIGSEGV, NULL, action, sizeof(uint64_t));
    return action[0] != 0;
}

/* Whether memory may not be what it seems. A file that is mapped twice has two addresses for each
 * byte, which no comparison reveals; and a handler may make protected pages usable on demand. */
static bool guard_deceptive(const parcc_spans *ranges, int access)
{
    struct parcc_mapping mapping = {{0, 0}, 0};
    long i;
    for (i = 0; i < ranges->count; i++) {
        struct parcc_range range = ranges->items[i];
        for (; range.begin < range.end; range.begin = mapping.range.end) {
            if (!parcc_range_holds(mapping.range, range.begin, range.begin + 1) &&
                !parcc_memory_mapping(range.begin, &mapping)) {
                if (access == PARCC_WRITABLE && range.begin == ranges->items[i].begin)
                    return true;
                mapping.range = (struct parcc_range){0, 0};
                break;
            }
            if (mapping.range.begin < range.end &&
                ((access == PARCC_WRITABLE && (mapping.access & PARCC_ALIASED)) ||
                 (!(mapping.access & access) && guard_faults_are_handled())))
                return true;
        }
    }
    return false;
}

static bool guard_knows(struct parcc_footprint *footprint, const struct parcc_buffer *inputs)
{
    struct guard_state *guard = (struct guard_state *)footprint;
    if (guard->memo)
        guard->remembered = parcc_memo_consult(guard->memo, inputs);
    guard->memo = NULL;
    return guard->remembered != NULL;
}

static bool guard_test(struct guard_state *guard, const struct parcc_region *region,
                       const void *context)
{
    guard->footprint = (struct parcc_footprint){
        .take_piece = guard_end_piece, .take_box = guard_take_box, .knows = guard_knows};
    guard->clusters = 0;
    guard->reads->count = guard_writes.count = guard_kept.count = guard_roamed.count = 0;
    if (region->footprint)
        region->footprint(context, 0, 0, &guard->footprint);
    guard_end_piece(&guard->footprint);
    if (guard->footprint.failed)
        return false;
    parcc_spans_sort(&guard_writes);
    return !guard_writes_overlap(&guard_writes) &&
           !guard_reads_overlap(guard->reads, &guard_writes) &&
           !guard_deceptive(&guard_writes, PARCC_WRITABLE) &&
           !guard_deceptive(guard->reads, PARCC_READABLE);
}

PARCC_SHARED bool parcc_guard(const struct parcc_region *region, const void *context,
                              struct parcc_memo *memo, parcc_spans *touched)
{
    const struct parcc_extent *extents = region->extents ? region->extents() : NULL;
    struct guard_state guard;
    bool speculates = region->flags & PARCC_SPECULATIVE, passed, cut_loose;
    guard.reads = touched;
    guard.memo = speculates ? NULL : memo;
    guard.remembered = NULL;
    parcc_footprint_configure(extents, false);
    passed = guard_test(&guard, region, context);
    if (guard.remembered) {
        parcc_footprint_configure(extents, guard.remembered->cut_loose);
        parcc_spans_copy(touched, &guard.remembered->touched);
        return true;
    }
    if ((cut_loose = !passed && guard.footprint.saw_loose && !speculates)) {
        parcc_footprint_configure(extents, true);
        passed = guard_test(&guard, region, context);
    }
    parcc_spans_append(&guard_writes, &guard_kept);
    parcc_spans_append(touched, &guard_writes);
    parcc_spans_append(touched, &guard_roamed);
    parcc_memo_finish(passed ? touched : NULL, cut_loose);
    return passed;
}

PARCC_SHARED void parcc_keep(const void *address, long size)
{
    if (size > 0)
        *PARCC_PUSH(guard_kept) =
            (struct parcc_range){(uintptr_t)address, (uintptr_t)address + size};
}

PARCC_SHARED void parcc_roam(const void *start, long bytes)
{
    parcc_spans_add(&guard_roamed, (uintptr_t)start, (uintptr_t)start + bytes);
}

PARCC_SHARED const parcc_spans *parcc_guard_writes(void)
{
    return &guard_writes;
}
