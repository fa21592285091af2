/* Runs a step: chooses a team, builds the table, and forks and joins in one or more rounds. */
#include "itermap/crew.h"
#include "itermap/groups.h"
#include "itermap/region.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "itermap/stage.h"

/* In nanoseconds. */
#define SPLIT_SHORTEST_CHUNK 8000.0
#define SPLIT_INSPECTION 30.0 /* for each iteration */

enum {
    SPLIT_UNKNOWN_WORK = 100000, /* for each iteration */
    SPLIT_ROUND_LOG = 128 << 10, /* bytes for each rank: well within its cache */
    SPLIT_BULKY_LOG = 4096,      /* bytes for each chunk */
    SPLIT_MOST_ROUNDS = 4096,
    SPLIT_CYCLES = 16 /* blocks for each site, when iterations are uneven */
};

struct split_state {
    struct parcc_model on_node, on_cluster;
    struct parcc_groups groups;
    struct parcc_profile_entry *entry;
    double iteration_log, chunk_log; /* the last round's bytes for each, or 0 */
};

struct split_call {
    const struct parcc_step *step;
    struct split_state *state;
    void *context;
    struct parcc_assignment assignment;
    struct parcc_team team;
    struct parcc_outcome outcome;
    long own_busy, merging;
};

static struct parcc_buffer split_log;
static parcc_records split_records;
static struct parcc_access split_access;

static void split_merge(struct split_call *call)
{
    long began;
    if (split_records.count == 0)
        return;
    began = parcc_os_nanoseconds();
    parcc_records_merge(&split_records, call->step, call->context, call->assignment.task.fp,
                        &call->outcome);
    call->merging += parcc_os_nanoseconds() - began;
}

static bool split_stage_in(const struct split_call *call, const struct parcc_assignment *home)
{
    parcc_access_clear(&split_access);
    parcc_access_add(&split_access, call->step->footprint, home->context,
                     parcc_table_cursor(&home->task.table, home->list, home->task.units),
                     PARCC_KERNEL_BOXES);
    parcc_access_finish(&split_access);
    return parcc_stage_in(&split_access);
}

/* Returns the size of the round's logs. */
static long split_gather_records(int members)
{
    long size, total = PARCC_BUFFER_SIZE(split_log);
    int guest;
    parcc_records_add(&split_records, split_log.start, split_log.log.next);
    for (guest = 1; guest < members; guest++, total += size) {
        const char *log = parcc_crew_log(guest, &size);
        parcc_records_add(&split_records, log, log + size);
    }
    return total;
}

/* The other ranks start on this round while rank 0 merges the last; if that makes it late, they
 * take over its units. Returns the size of the logs that this round leaves to merge. */
static long split_round(struct split_call *call, struct parcc_run units)
{
    struct parcc_assignment home = call->assignment;
    struct parcc_outcome outcome = {0};
    bool remote = call->team.sites > 1 || parcc_remote_holding;
    bool staged = call->team.members > 1 && parcc_visit.demand.staged_bytes > 0;
    int members = call->team.members, most = call->outcome.ranks;
    long began = 0;
    home.task.units = units;
    if (remote) {
        home.task.units = parcc_remote_fork(call->step, &home, call->team.sites);
        began = parcc_os_nanoseconds();
    }
    if (staged && !(staged = split_stage_in(call, &home)))
        members = 1;
    parcc_crew_fork(&home, members);
    split_merge(call);
    PARCC_BUFFER_CLEAR(split_log);
    call->own_busy += parcc_crew_join(&home, &split_log, &outcome);
    if (staged)
        parcc_stage_out();
    if (remote)
        parcc_remote_join(parcc_os_nanoseconds() - began, &split_log, &outcome);
    parcc_outcome_add(&call->outcome, &outcome);
    call->outcome.ranks = PARCC_MAX(most, outcome.ranks);
    return call->step->merge ? split_gather_records(members) : 0;
}

/* How many units make a log that fits in cache, by the last round's. */
static long split_round_size(const struct split_call *call, long last_size)
{
    const struct parcc_table *table = &call->assignment.task.table;
    long fewest = PARCC_MAX(4L * call->team.ranks, table->units / SPLIT_MOST_ROUNDS);
    double unit_log = call->state->iteration_log * (double)table->grain, size;
    if (!(call->step->flags & PARCC_ORDERED))
        return table->units;
    if (unit_log == 0)
        return fewest;
    size = SPLIT_ROUND_LOG / unit_log * call->team.ranks;
    size = PARCC_MIN(size, last_size ? 16.0 * (double)last_size : (double)table->units);
    return PARCC_MAX((long)size, fewest);
}

static void split_rounds(struct split_call *call)
{
    const struct parcc_table *table = &call->assignment.task.table;
    struct parcc_run units = {0, 0};
    long size = 0, logged;
    while ((units.first = units.end) < table->units) {
        size = split_round_size(call, size);
        if (table->units - units.first < size + size / 2)
            size = table->units - units.first;
        units.end = units.first + size;
        logged = split_round(call, units);
        call->state->iteration_log = (double)logged / (double)(size * table->grain);
        call->state->chunk_log = (double)logged / (double)PARCC_MAX(split_records.count, 1);
    }
    split_merge(call);
}

static void split_claim(parcc_footprint_fn *footprint, const void *context,
                        struct parcc_run iterations)
{
    parcc_access_clear(&split_access);
    parcc_access_add(&split_access, footprint, context,
                     PARCC_ONE_RUN(iterations.first, iterations.end), PARCC_ALL_BOXES);
    parcc_access_finish(&split_access);
    if (parcc_remote_holding)
        parcc_remote_claim(&split_access);
}

static void split_fused(struct split_call *call, struct parcc_run iterations)
{
    long began;
    if (parcc_remote_holding)
        split_claim(call->step->footprint, call->context, iterations);
    began = parcc_os_nanoseconds();
    parcc_fp_set(call->assignment.task.fp);
    errno = 0;
    call->step->fused(call->context, iterations.first, iterations.end);
    call->outcome =
        (struct parcc_outcome){.error = errno, .raised = parcc_fp_get().flags, .ranks = 1};
    call->outcome.busy = call->own_busy = parcc_os_nanoseconds() - began;
}

static void split_inspect(struct split_call *call, struct parcc_run iterations)
{
    const struct parcc_grouping *grouping;
    struct parcc_assignment *assignment = &call->assignment;
    split_claim(call->step->inspected, call->context, iterations);
    grouping = parcc_groups_find(&call->state->groups, call->step, call->context,
                                 assignment->task.context_size, iterations, &split_access.needed,
                                 call->team.ranks);
    assignment->task.table = grouping->table;
    assignment->list = grouping->list.items;
}

/* Sites cannot steal from each other, so uneven iterations are dealt to them in cycles. */
static void split_build_table(struct split_call *call, struct parcc_run iterations, long period)
{
    struct parcc_table *table = &call->assignment.task.table;
    int flags = call->step->flags;
    if (call->team.ranks == 1)
        period = 0;
    else if (!period && call->team.sites > 1 && (flags & PARCC_UNEVEN) && !(flags & PARCC_ORDERED))
        period = PARCC_MAX((iterations.end - iterations.first) / SPLIT_CYCLES, call->team.ranks);
    if (call->step->inspector && call->team.ranks > 1)
        split_inspect(call, iterations);
    else if (flags & PARCC_FIXED)
        *table = parcc_table_fixed(iterations);
    else
        *table = parcc_table_blocks(iterations, period);
}

/* The fewest units in a chunk: a power of two, so that the task stays the same, and cached, from
 * call to call. A chunk that logs a whole histogram is too dear to spend on balance, and until the
 * first log has been seen, any might. */
static long split_least(const struct split_call *call, double expected)
{
    long units = call->assignment.task.table.units;
    bool uneven = call->step->flags & PARCC_UNEVEN;
    double logged = call->state->chunk_log;
    if (call->step->merge && !(call->step->flags & PARCC_ORDERED) &&
        (logged > 0 ? logged > SPLIT_BULKY_LOG : !uneven))
        return units / call->team.ranks / (uneven ? 4 : 1) + 1;
    return 1L << PARCC_MIN(parcc_cost_size(SPLIT_SHORTEST_CHUNK / expected * (double)units), 31);
}

/* Kernels see the context as it is now, whatever the merges do to it meanwhile. */
static void split_prepare(struct split_call *call, double expected)
{
    static struct parcc_buffer snapshot;
    static unsigned libm;
    struct parcc_task *task = &call->assignment.task;
    if (call->step->merge) {
        PARCC_BUFFER_CLEAR(snapshot);
        call->assignment.context = parcc_buffer_add(&snapshot, call->context, task->context_size);
        task->flags |= PARCC_TASK_LOGS;
    }
    if (call->step->flags & PARCC_UNEVEN)
        task->flags |= PARCC_TASK_UNEVEN;
    if (parcc_settings.force)
        task->flags |= PARCC_TASK_PATIENT;
    if (parcc_settings.weights.count)
        task->flags |= PARCC_TASK_PATIENT | PARCC_TASK_WEIGHTED;
    if (parcc_visit.demand.flags & PARCC_LIBM)
        task->libm = libm = libm ? libm : parcc_libm_identity();
    task->least = split_least(call, expected);
}

static bool split_overridden(void)
{
    return parcc_settings.force || parcc_settings.weights.count;
}

static struct parcc_model *split_model(struct split_state *state)
{
    return parcc_visit.reach == PARCC_CLUSTER ? &state->on_cluster : &state->on_node;
}

/* Returns the choice to report to, if one was made. */
static struct parcc_choice *split_choose(struct split_call *call, long count, double work,
                                         bool known)
{
    struct parcc_model *model = split_model(call->state);
    struct parcc_choice *choice;
    call->team = (struct parcc_team){1, 1, 1};
    if (!parcc_task_name_kernel(&call->assignment.task, call->step) || count == 1 ||
        !parcc_visit.demand.portable)
        return NULL;
    if (split_overridden()) {
        int sites = parcc_remote_all_sites();
        call->team = (struct parcc_team){parcc_crew_size(), sites, parcc_crew_size() * sites};
        return NULL;
    }
    /* A wave of tiles: its times could not be compared, and its footprint is too wide to send. */
    if (!known && !call->step->inspector) {
        call->team = parcc_cost_widest_team(PARCC_NODE);
        return NULL;
    }
    choice = parcc_cost_choice(model, work);
    if (!choice->open)
        parcc_cost_plan_step(model, choice, &parcc_visit.demand, parcc_visit.reach, work,
                             call->step->fused != NULL,
                             call->step->inspector ? SPLIT_INSPECTION * (double)count : 0);
    call->team = parcc_cost_team(choice->way);
    return choice;
}

static void split_profile(const struct split_call *call, long time, double predicted)
{
    struct parcc_profile_entry *entry = call->state->entry;
    entry->calls++;
    entry->split_calls += call->outcome.ranks > 1;
    entry->last_ranks = call->outcome.ranks;
    entry->max_ranks = PARCC_MAX(entry->max_ranks, call->outcome.ranks);
    entry->computing += call->own_busy + call->merging;
    entry->predicted += (long)predicted;
    entry->model = split_model(call->state);
    parcc_profile_charge(entry, time);
    if (call->team.sites > 1)
        parcc_visit.charged = entry;
}

static void split_timed(struct split_call *call, struct parcc_run iterations, long period,
                        double work)
{
    struct parcc_model *model = split_model(call->state);
    long count = iterations.end - iterations.first, began = parcc_os_nanoseconds(), ended;
    bool known = work >= 0;
    struct parcc_choice *choice;
    work = known ? PARCC_MAX(work, 1) : SPLIT_UNKNOWN_WORK * (double)count;
    choice = split_choose(call, count, work, known);
    if (call->team.ranks == 1 && call->step->fused && !(call->step->flags & PARCC_FIXED)) {
        split_fused(call, iterations);
    } else {
        split_build_table(call, iterations, period);
        split_prepare(call, work * parcc_cost_rate(model, parcc_visit.demand.flags));
        split_rounds(call);
    }
    ended = parcc_os_nanoseconds();
    parcc_cost_observe(model, work, call->outcome.busy, call->merging);
    if (call->state->entry)
        split_profile(call, ended - began, choice ? choice->cost * work : 0);
    if (choice) {
        bool complete = call->outcome.ranks >= PARCC_MIN(call->team.ranks, count);
        parcc_visit.unsettled |= !complete || choice->way != choice->best;
        parcc_choice_report(choice, began, ended, work, complete);
    }
    if (known) {
        parcc_visit.timed_work += work;
        /* A loop that has outlasted its estimate is expected to last as long again. */
        parcc_visit.demand.work = PARCC_MAX(parcc_visit.demand.work, parcc_visit.timed_work);
        parcc_visit.busy += call->outcome.busy;
        parcc_visit.merging += call->merging;
    }
}

/* Whether a step is too short for even a look at the clock. */
static bool split_is_brief(const struct parcc_step *step, double work)
{
    struct parcc_choice *choice;
    if (work < 0 || parcc_remote_holding || parcc_settings.profile || (step->flags & PARCC_FIXED))
        return false;
    if (work < parcc_threshold)
        return true;
    choice = step->state ? split_model(step->state)->choices[parcc_cost_size(work)] : NULL;
    return choice && parcc_choice_coasts(choice);
}

static void split_briefly(const struct parcc_step *step, void *context, long lower, long upper)
{
    if (step->fused) {
        step->fused(context, lower, upper);
        return;
    }
    PARCC_BUFFER_CLEAR(split_log);
    step->kernel(context, 0, lower, upper, &split_log.log);
    if (step->merge)
        step->merge(context, split_log.start, split_log.log.next);
}

static void split_fully(struct parcc_step *step, void *context, long context_size,
                        struct parcc_run iterations, long period, double work)
{
    struct parcc_fp fp = parcc_fp_get();
    int error = errno;
    struct split_call call = {.step = step, .state = step->state, .context = context};
    if (!call.state) {
        call.state = step->state = parcc_alloc(1, sizeof *call.state, true);
        call.state->entry = parcc_profile_entry(step->file, step->line);
    }
    call.assignment.context = context;
    call.assignment.task.context_size = context_size;
    call.assignment.task.fp = fp;
    split_timed(&call, iterations, period, work);
    fp.flags |= call.outcome.raised;
    parcc_fp_set(fp);
    errno = call.outcome.error ? call.outcome.error : error;
}

PARCC_SHARED void parcc_split(struct parcc_step *step, void *context, long context_size, long lower,
                              long upper, long period, double work)
{
    if (lower >= upper)
        return;
    if (split_is_brief(step, work))
        split_briefly(step, context, lower, upper);
    else
        split_fully(step, context, context_size, (struct parcc_run){lower, upper}, period, work);
}
