/* Builds a step's table, and forks and joins in one or more rounds. */
#include "itermap/round.h"

#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/parts.h"
#include "itermap/region.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "itermap/stage.h"
#include "itermap/stay.h"

/* In nanoseconds. */
#define ROUND_SHORTEST_CHUNK 8000.0
#define ROUND_SHORTEST_OVERLAP 20000.0 /* for each rank */

#define ROUND_CHEAP_ITERATION 1000.0 /* operations */
#define ROUND_LEAST_HIDDEN 0.05      /* of the time that a rank computes */

enum {
    ROUND_LOG = 128 << 10, /* bytes for each rank: well within its cache */
    ROUND_RESIDENT_LOG = 256 << 20,
    ROUND_BULKY_LOG = 4096, /* bytes for each chunk */
    ROUND_LANES = 32,       /* iterations that a vectorized kernel may run side by side */
    ROUND_MOST_ROUNDS = 4096
};

static struct parcc_buffer round_log;
static parcc_records round_records;
static struct parcc_access round_access;

static void round_merge(struct parcc_call *call)
{
    long began;
    if (round_records.count == 0)
        return;
    began = parcc_os_nanoseconds();
    parcc_records_merge(&round_records, call->step->merge, call->context, call->assignment.task.fp,
                        &call->outcome);
    call->merging += parcc_os_nanoseconds() - began;
}

static bool round_stage_in(const struct parcc_call *call, const struct parcc_assignment *home)
{
    parcc_access_find(&round_access, call->step->footprint, home->context,
                      parcc_table_cursor(&home->task.table, home->list, home->task.units),
                      PARCC_KERNEL_BOXES);
    parcc_access_unfold(&round_access);
    return parcc_stage_in(&round_access);
}

/* Returns the size of the round's logs. */
static long round_gather_records(int members)
{
    long size;
    int guest;
    parcc_records_add(&round_records, round_log.start, round_log.log.next);
    for (guest = 1; guest < members; guest++) {
        const char *log = parcc_crew_log(guest, &size);
        parcc_records_add(&round_records, log, log + size);
    }
    return parcc_records_size(&round_records);
}

/* Runs units on rank 0's node. The other ranks start while rank 0 merges the last round; if that
 * makes it late, they take over its units. Returns how many ranks were asked. */
static int round_on_node(struct parcc_call *call, const struct parcc_assignment *home,
                         struct parcc_outcome *total)
{
    struct parcc_outcome outcome = {0};
    int members = call->team.members;
    bool staged = members > 1 && parcc_visit.demand.staged_bytes > 0;
    if (staged && !(staged = round_stage_in(call, home)))
        members = 1;
    if ((call->step->flags & PARCC_RECENT) && call->team.sites == 1)
        memcpy((void *)home->context, call->context, home->task.context_size);
    parcc_crew_fork(home, members);
    round_merge(call);
    PARCC_BUFFER_CLEAR(round_log);
    call->own_busy += parcc_crew_join(home, &round_log, &outcome);
    if (staged)
        parcc_stage_out();
    parcc_outcome_follow(total, &outcome);
    return members;
}

static struct parcc_hand round_hand(struct parcc_call *call,
                                    const struct parcc_assignment *assignment)
{
    double rate = parcc_settings.force ? 0 : 1 / parcc_fleet_link().byte;
    const struct parcc_placement *placement = &call->history->placement;
    bool warm = placement->spreads > 1 || placement->calls > 1;
    return (struct parcc_hand){
        call->step, assignment, &call->history->cycles, warm, call->lasting, call->overlaps, rate};
}

/* Gathers the records that the round leaves to merge, and returns their size. */
static long round_logged(const struct parcc_call *call, int members,
                         const struct parcc_outcome *outcome)
{
    return call->step->merge && !outcome->abandoned ? round_gather_records(members) : 0;
}

/* Merges on each site in turn, and returns the size of all their logs. */
static long round_rove(struct parcc_call *call, int members)
{
    long logged = round_gather_records(members);
    struct parcc_tally others;
    parcc_sum_course();
    round_merge(call);
    call->history->course = parcc_sum_course();
    others = parcc_remote_rove(call->context, call->assignment.task.context_size);
    call->merging += others.merging;
    return logged + others.logged;
}

static long round_across_nodes(struct parcc_call *call, struct parcc_assignment *home,
                               struct parcc_outcome *outcome)
{
    struct parcc_hand hand = round_hand(call, home);
    bool roves = call->step->flags & PARCC_ROVING;
    long elapsed = 0, logged = 0;
    int members = 0;
    parcc_remote_fork(&hand, call->team.sites);
    home->task.course = call->history->course;
    while (parcc_remote_next(home)) {
        long began = parcc_os_nanoseconds();
        members = round_on_node(call, home, outcome);
        elapsed += parcc_os_nanoseconds() - began;
    }
    if (!members) {
        round_merge(call);
        PARCC_BUFFER_CLEAR(round_log);
    }
    if (roves)
        logged = round_rove(call, members);
    parcc_remote_join(elapsed, &round_records, outcome);
    return roves ? logged : round_logged(call, members, outcome);
}

/* Returns the size of its logs. */
static long round_once(struct parcc_call *call, struct parcc_run units)
{
    struct parcc_assignment home = call->assignment;
    struct parcc_outcome outcome = {0};
    long logged;
    home.task.units = units;
    if (call->team.sites > 1)
        logged = round_across_nodes(call, &home, &outcome);
    else
        logged = round_logged(call, round_on_node(call, &home, &outcome), &outcome);
    parcc_outcome_follow(&call->outcome, &outcome);
    return logged;
}

/* How many units make a log that fits in cache, by the last round's. Each round is dealt afresh, so
 * where other nodes hold data, one round that finds it in place is better than that. */
static long round_size(const struct parcc_call *call, long last_size)
{
    const struct parcc_table *table = &call->assignment.task.table;
    long fewest = PARCC_MAX(4L * call->team.ranks, table->units / ROUND_MOST_ROUNDS);
    double unit_log = call->history->iteration_log * (double)table->grain, size;
    if (!(call->step->flags & PARCC_ORDERED))
        return table->units;
    if (unit_log == 0)
        return fewest;
    if (call->team.sites > 1 && !parcc_runs_once(call->step) &&
        unit_log * (double)table->units <
            (double)ROUND_RESIDENT_LOG * (call->step->flags & PARCC_ROVING ? call->team.sites : 1))
        return table->units;
    size = ROUND_LOG / unit_log * call->team.ranks;
    size = PARCC_MIN(size, last_size ? 16.0 * (double)last_size : (double)table->units);
    return PARCC_MAX((long)size, fewest);
}

static void round_all(struct parcc_call *call)
{
    const struct parcc_table *table = &call->assignment.task.table;
    struct parcc_run units = {0, 0};
    long size = 0, logged;
    while ((units.first = units.end) < table->units && !call->outcome.abandoned) {
        size = round_size(call, size);
        if (table->units - units.first < size + size / 2)
            size = table->units - units.first;
        units.end = units.first + size;
        logged = round_once(call, units);
        call->history->iteration_log = (double)logged / (double)(size * table->grain);
        call->history->chunk_log = (double)logged / (double)PARCC_MAX(round_records.count, 1);
    }
    round_merge(call);
}

static void round_claim(parcc_footprint_fn *footprint, const void *context,
                        struct parcc_run iterations)
{
    parcc_access_find(&round_access, footprint, context,
                      PARCC_ONE_RUN(iterations.first, iterations.end), PARCC_ALL_BOXES);
    if (parcc_remote_holding)
        parcc_remote_claim(&round_access);
}

static void round_fused(struct parcc_call *call, struct parcc_run iterations)
{
    long began = parcc_os_nanoseconds();
    parcc_fp_set(call->assignment.task.fp);
    errno = 0;
    call->step->fused(call->context, iterations.first, iterations.end);
    call->outcome =
        (struct parcc_outcome){.error = errno, .raised = parcc_fp_get().flags, .ranks = 1};
    call->outcome.busy = call->own_busy = parcc_os_nanoseconds() - began;
}

static void round_inspect(struct parcc_call *call, struct parcc_run iterations)
{
    const struct parcc_grouping *grouping;
    struct parcc_assignment *assignment = &call->assignment;
    long began = call->history->inspected ? 0 : parcc_os_nanoseconds();
    round_claim(call->step->inspected, call->context, iterations);
    parcc_access_unfold(&round_access);
    grouping = parcc_groups_find(&call->history->groups, call->step, call->context,
                                 assignment->task.context_size, iterations,
                                 &round_access.needed.ranges, call->team.ranks);
    assignment->task.table = grouping->table;
    assignment->list = grouping->list.items;
    if (!call->history->inspected)
        parcc_visit.excused += parcc_os_nanoseconds() - began;
    call->history->inspected = true;
}

/* Cheap uneven iterations, like the rows of a sparse matrix, stay in blocks with the other steps of
 * their time loop: moving their data would cost more than waiting does. */
static long round_cycle(struct parcc_call *call)
{
    long count = call->iterations.end - call->iterations.first;
    int flags = call->step->flags;
    if (call->team.sites == 1 || call->period || (flags & PARCC_ORDERED))
        return 0;
    if (flags & PARCC_SLIDING)
        return parcc_cycles_sliding(&call->history->cycles, &parcc_visit.spread.period, count,
                                    call->team);
    if (!(flags & PARCC_UNEVEN) ||
        (!parcc_runs_once(call->step) && call->work < ROUND_CHEAP_ITERATION * (double)count))
        return 0;
    return parcc_cycles_uneven(count, call->team);
}

static void round_build_table(struct parcc_call *call)
{
    struct parcc_table *table = &call->assignment.task.table;
    long cycle = round_cycle(call);
    if (call->step->inspector && call->team.ranks > 1)
        round_inspect(call, call->iterations);
    else if (call->step->flags & PARCC_FIXED)
        *table = parcc_table_fixed(call->iterations);
    else if (cycle)
        *table = parcc_table_cyclic(call->iterations, cycle);
    else
        *table = parcc_table_blocks(call->iterations, call->team.ranks > 1 ? call->period : 0);
}

/* Parts have a cost of their own, so there must be something to hide, and time to hide it in. A
 * streamed part must have a chunk for each rank. A forced run takes the most general path. */
static bool round_overlaps(const struct parcc_call *call, double expected)
{
    const struct parcc_task *task = &call->assignment.task;
    long units = task->table.units / call->team.ranks;
    double share = expected / call->team.ranks, moving;
    if (call->team.sites == 1 || units < 4)
        return false;
    if (parcc_settings.force)
        return true;
    if (parcc_runs_once(call->step) && task->least > 1 &&
        units < PARCC_STREAMED_PARTS * task->least)
        return false;
    moving = parcc_fleet_link().byte * (double)parcc_visit.demand.bytes;
    return share > ROUND_SHORTEST_OVERLAP && moving > ROUND_LEAST_HIDDEN * share;
}

/* The fewest units in a chunk: a power of two, so that the task stays the same, and cached, from
 * call to call. A chunk that logs a whole histogram is too dear to spend on balance, and until the
 * first log has been seen, any might. */
static long round_least(const struct parcc_call *call, double expected)
{
    long units = call->assignment.task.table.units, least;
    bool uneven = call->step->flags & PARCC_UNEVEN;
    bool in_lanes = !uneven && (parcc_visit.demand.flags & (PARCC_VECTORIZED | PARCC_IMPROVED)) ==
                                   PARCC_VECTORIZED;
    double logged = call->history->chunk_log;
    if (call->step->merge && !(call->step->flags & PARCC_ORDERED) &&
        (logged > 0 ? logged > ROUND_BULKY_LOG : !uneven))
        return units / call->team.ranks / (uneven ? 4 : 1) + 1;
    least = 1L << PARCC_MIN(parcc_cost_size(ROUND_SHORTEST_CHUNK / expected * (double)units), 31);
    return in_lanes ? PARCC_MAX(least, PARCC_MIN(ROUND_LANES, units / call->team.ranks)) : least;
}

/* Kernels see the context as it is now, whatever the merges do to it meanwhile. */
static void round_prepare(struct parcc_call *call, double expected)
{
    static struct parcc_buffer snapshot;
    static unsigned libm;
    struct parcc_task *task = &call->assignment.task;
    round_build_table(call);
    task->across = call->step->across;
    if (call->step->merge) {
        PARCC_BUFFER_CLEAR(snapshot);
        call->assignment.context = parcc_buffer_add(&snapshot, call->context, task->context_size);
        task->flags |= PARCC_TASK_LOGS;
    }
    if (call->step->flags & PARCC_UNEVEN)
        task->flags |= PARCC_TASK_UNEVEN;
    if (call->step->flags & PARCC_SPECULATIVE)
        task->flags |= PARCC_TASK_SPECULATIVE;
    if (parcc_settings.force)
        task->flags |= PARCC_TASK_PATIENT;
    if (parcc_settings.weights.count)
        task->flags |= PARCC_TASK_PATIENT | PARCC_TASK_WEIGHTED;
    if (parcc_visit.demand.flags & PARCC_LIBM)
        task->libm = libm = libm ? libm : parcc_libm_identity();
    task->least = round_least(call, expected);
    call->overlaps = round_overlaps(call, expected);
    call->lasting |= parcc_settings.force;
}

PARCC_SHARED const struct parcc_deal *parcc_rounds_deal(struct parcc_call *call, double expected)
{
    struct parcc_hand hand;
    round_prepare(call, expected);
    call->assignment.task.units = (struct parcc_run){0, call->assignment.task.table.units};
    hand = round_hand(call, &call->assignment);
    return parcc_remote_deal(&hand, call->team.sites);
}

PARCC_SHARED void parcc_rounds_run(struct parcc_call *call, double expected)
{
    if (call->team.sites == 1 && parcc_remote_holding)
        round_claim(call->step->footprint, call->context, call->iterations);
    if (call->team.ranks == 1 && call->step->fused && !(call->step->flags & PARCC_FIXED)) {
        round_fused(call, call->iterations);
    } else {
        round_prepare(call, expected);
        round_all(call);
    }
}

PARCC_SHARED void parcc_rounds_briefly(const struct parcc_step *step, void *context, long lower,
                                       long upper)
{
    if (step->fused) {
        step->fused(context, lower, upper);
        return;
    }
    PARCC_BUFFER_CLEAR(round_log);
    step->kernel(context, 0, lower, upper, &round_log.log);
    if (step->merge)
        step->merge(context, round_log.start, round_log.log.next);
}
