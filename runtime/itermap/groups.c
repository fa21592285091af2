/* The inspector's side of the runtime. Union-find joins the iterations that touch an address which
 * one of them writes. The groups go, largest first, to the least-loaded unit, and the iterations
 * that belong to no group then level the loads. */
#include "itermap/groups.h"

#include <setjmp.h>

#define GROUPS_REPORT 20.0 /* nanoseconds */

enum { GROUPS_OVERRUN = 8 }; /* times the reports that were expected */

struct groups_writer {
    uintptr_t key; /* the address plus one, or 0 in an empty slot */
    long iteration;
};

/* Iterations are counted from 0 here. */
struct parcc_inspection {
    long lower, reports, most_reports; /* with no limit if that is 0 */
    jmp_buf way_out;
    long *parent; /* at a root, minus the size of its group; null if reports are only counted */
    struct groups_writer *writers;
    int bits; /* `writers` has 2^bits slots */
    long written;
    /* A read matters only if its address is written, perhaps later, so reads wait for a second
     * pass. */
    bool second_pass, saw_reads;
};

static long groups_root(long *parent, long at)
{
    while (parent[at] >= 0) {
        if (parent[parent[at]] >= 0)
            parent[at] = parent[parent[at]];
        at = parent[at];
    }
    return at;
}

static void groups_join(long *parent, long a, long b)
{
    long x = groups_root(parent, a), y = groups_root(parent, b);
    long larger = parent[x] <= parent[y] ? x : y, smaller = x + y - larger;
    if (x != y) {
        parent[larger] += parent[smaller];
        parent[smaller] = larger;
    }
}

static struct groups_writer *groups_slot(const struct parcc_inspection *inspection, uintptr_t key)
{
    uint64_t at = key * 0x9e3779b97f4a7c15UL >> (64 - inspection->bits);
    while (inspection->writers[at].key && inspection->writers[at].key != key)
        at = (at + 1) & ((1UL << inspection->bits) - 1);
    return &inspection->writers[at];
}

static void groups_grow(struct parcc_inspection *inspection)
{
    struct groups_writer *old = inspection->writers;
    long i, slots = old ? 1L << inspection->bits : 0;
    inspection->bits += old ? 2 : 10;
    inspection->writers = parcc_alloc(1UL << inspection->bits, sizeof *old, true);
    for (i = 0; i < slots; i++)
        if (old[i].key)
            *groups_slot(inspection, old[i].key) = old[i];
    parcc_release(old);
}

PARCC_SHARED void parcc_inspect(struct parcc_inspection *inspection, long iteration, int mode,
                                const void *address, long size)
{
    bool writes = mode & PARCC_WRITE;
    struct groups_writer *writer;
    inspection->saw_reads |= !writes;
    if (++inspection->reports == inspection->most_reports)
        longjmp(inspection->way_out, 1);
    if (!inspection->parent || size <= 0 || writes == inspection->second_pass)
        return;
    iteration -= inspection->lower;
    writer = groups_slot(inspection, (uintptr_t)address + 1);
    if (writer->key) {
        groups_join(inspection->parent, writer->iteration, iteration);
    } else if (writes) {
        *writer = (struct groups_writer){(uintptr_t)address + 1, iteration};
        if (++inspection->written > 1L << (inspection->bits - 1))
            groups_grow(inspection);
    }
}

PARCC_SHARED double parcc_groups_time(struct parcc_groups *groups, const struct parcc_step *step,
                                      const void *context, struct parcc_run iterations,
                                      bool may_look)
{
    struct parcc_inspection inspection = {.reports = 1};
    if (may_look) {
        step->inspector(context, iterations.first, iterations.first + 1, &inspection);
        groups->reports = inspection.reports;
    }
    return GROUPS_REPORT * (double)inspection.reports * (double)(iterations.end - iterations.first);
}

static bool groups_inspect(struct parcc_inspection *inspection, const struct parcc_step *step,
                           const void *context, struct parcc_run iterations)
{
    if (_setjmp(inspection->way_out))
        return false;
    step->inspector(context, iterations.first, iterations.end, inspection);
    inspection->second_pass = true;
    inspection->reports = 0;
    if (inspection->saw_reads)
        step->inspector(context, iterations.first, iterations.end, inspection);
    return true;
}

/* An inspection that proves far longer than expected is given up, and leaves one group. */
static long *groups_connect(const struct parcc_step *step, const void *context,
                            struct parcc_run iterations, long reports)
{
    long i, count = iterations.end - iterations.first;
    struct parcc_inspection inspection = {.lower = iterations.first,
                                          .most_reports = GROUPS_OVERRUN * reports * count};
    inspection.parent = memset(parcc_alloc(count, sizeof(long), false), -1, count * sizeof(long));
    groups_grow(&inspection);
    if (!groups_inspect(&inspection, step, context, iterations))
        for (i = 1; i < count; i++)
            groups_join(inspection.parent, 0, i);
    parcc_release(inspection.writers);
    return inspection.parent;
}

struct groups_group {
    long size, root;
};

static int groups_compare(const void *a, const void *b)
{
    const struct groups_group *x = a, *y = b;
    if (x->size != y->size)
        return x->size > y->size ? -1 : 1;
    return (x->root > y->root) - (x->root < y->root);
}

/* Sets unit_of[root] for each group of several iterations. */
static void groups_place(const long *parent, long count, int *unit_of, long *load, int units)
{
    PARCC_VECTOR(struct groups_group) found = {0};
    long i;
    for (i = 0; i < count; i++)
        if (parent[i] < -1)
            *PARCC_PUSH(found) = (struct groups_group){-parent[i], i};
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, groups_compare);
    for (i = 0; i < found.count; i++) {
        int unit, lightest = 0;
        for (unit = 1; unit < units; unit++)
            lightest = load[unit] < load[lightest] ? unit : lightest;
        unit_of[found.items[i].root] = lightest;
        load[lightest] += found.items[i].size;
    }
    free(found.items);
}

/* Free iterations fill one unit after another, which keeps their runs long. */
static int *groups_assign(long *parent, long count, int units)
{
    int unit = 0, *unit_of = parcc_alloc(count, sizeof *unit_of, false);
    long i, level = (count + units - 1) / units, *load = parcc_alloc(units, sizeof *load, true);
    groups_place(parent, count, unit_of, load, units);
    for (i = 0; i < count; i++) {
        if (parent[i] == -1) {
            while (load[unit] >= level)
                unit++;
            unit_of[i] = unit;
            load[unit]++;
        } else {
            unit_of[i] = unit_of[groups_root(parent, i)];
        }
    }
    parcc_release(load);
    return unit_of;
}

/* A counting sort of the runs by unit. */
static void groups_list_runs(struct parcc_grouping *grouping, const int *unit_of,
                             struct parcc_run iterations, int units)
{
    long i, listed = units, count = iterations.end - iterations.first;
    long *runs = parcc_alloc(units, sizeof *runs, true);
    struct parcc_run *list;
    for (i = 0; i < count; i++)
        runs[unit_of[i]] += i == 0 || unit_of[i] != unit_of[i - 1];
    PARCC_RESERVE(grouping->list, units + count);
    list = grouping->list.items;
    for (i = 0; i < units; listed += runs[i++])
        list[i] = (struct parcc_run){listed, listed};
    for (i = 0; i < count; i++) {
        struct parcc_run *entries = &list[unit_of[i]];
        if (i == 0 || unit_of[i] != unit_of[i - 1])
            list[entries->end++].first = iterations.first + i;
        list[entries->end - 1].end = iterations.first + i + 1;
    }
    grouping->table = (struct parcc_table){
        .iterations = iterations, .units = units, .grain = 1, .listed = listed};
    parcc_release(runs);
}

static bool groups_built_from(const struct parcc_grouping *grouping, const parcc_spans *inputs)
{
    const char *saved = grouping->inputs.start;
    long i;
    if (PARCC_BUFFER_SIZE(grouping->inputs) != parcc_spans_bytes(inputs))
        return false;
    for (i = 0; i < inputs->count; i++) {
        size_t size = inputs->items[i].end - inputs->items[i].begin;
        if (memcmp(saved, (const void *)inputs->items[i].begin, size) != 0)
            return false;
        saved += size;
    }
    return true;
}

/* Consumes `parent`. */
static void groups_build(struct parcc_grouping *grouping, long *parent, struct parcc_run iterations,
                         int units)
{
    int *unit_of = groups_assign(parent, iterations.end - iterations.first, units);
    groups_list_runs(grouping, unit_of, iterations, units);
    parcc_release(unit_of);
    parcc_release(parent);
}

static void groups_add_input(parcc_spans *inputs, const void *bytes, size_t size)
{
    if (size > 0)
        *PARCC_PUSH(*inputs) = (struct parcc_range){(uintptr_t)bytes, (uintptr_t)bytes + size};
}

PARCC_SHARED const struct parcc_grouping *parcc_groups_find(struct parcc_groups *groups,
                                                            const struct parcc_step *step,
                                                            const void *context, long context_size,
                                                            struct parcc_run iterations,
                                                            const parcc_spans *inspected, int units)
{
    static parcc_spans inputs;
    long i, shape[] = {iterations.first, iterations.end, units, inspected->count};
    struct parcc_grouping *grouping;
    inputs.count = 0;
    groups_add_input(&inputs, shape, sizeof shape);
    groups_add_input(&inputs, context, context_size);
    groups_add_input(&inputs, inspected->items, inspected->count * sizeof *inspected->items);
    parcc_spans_append(&inputs, inspected);
    for (i = 0; i < PARCC_LENGTH(groups->kept); i++)
        if (groups_built_from(&groups->kept[i], &inputs))
            return &groups->kept[i];
    grouping = &groups->kept[groups->oldest];
    groups->oldest = (groups->oldest + 1) % PARCC_LENGTH(groups->kept);
    PARCC_BUFFER_CLEAR(grouping->inputs);
    for (i = 0; i < inputs.count; i++)
        parcc_buffer_add(&grouping->inputs, (const void *)inputs.items[i].begin,
                         (long)(inputs.items[i].end - inputs.items[i].begin));
    groups_build(grouping, groups_connect(step, context, iterations, groups->reports), iterations,
                 units);
    return grouping;
}
