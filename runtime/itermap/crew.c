/* Fork and join through shared memory, with work stealing.
 *
 * Each member's seat holds a block of units. The member takes shrinking chunks from the front of
 * its own block, then from the back of the others. Blocks are in proportion to speeds, so ranks
 * stay on the same data from call to call. The host never waits for a guest that has not begun: it
 * runs that block and withdraws the offer.
 *
 * Another job may take a member's core for a time slice, in the middle of a chunk. A guest then
 * finishes on the host's core, which would be idle. The host cannot be done without for so long, so
 * it takes a guest's core and leaves the guest its own. */
#include "itermap/crew.h"

#include "itermap/pace.h"
#include "itermap/settings.h"
#include "shmdev/huge.h"
#include "shmdev/load.h"
#include "shmdev/node.h"
#include "shmdev/pin.h"
#include "shmdev/socket.h"
#include "shmdev/wait.h"

#include <linux/mman.h>
#include <signal.h>

#define CREW_LINE __attribute__((__aligned__(128)))
/* A block is one word, so that it changes atomically: first, end, and whether its owner began. */
#define CREW_BLOCK(first, end) ((uint64_t)(first) << 32 | (uint64_t)(end))
#define CREW_BEGUN ((uint64_t)1 << 63)

enum crew_state { CREW_IDLE, CREW_OFFERED, CREW_ACCEPTED, CREW_SUMMONED, CREW_DISMISSED };

/* Each rank's segment. */
struct crew_seat {
    int state;
    struct parcc_loan loan;
    unsigned long call; /* the number of the latest offer or summons */
    uint64_t block;

    /* The host polls this line, and so leaves the first to the guest. */
    unsigned long answered CREW_LINE; /* the last call that is done */
    long log_size, units;
    struct parcc_outcome outcome;

    struct parcc_bell bell CREW_LINE;
    int fatal_signal;

    /* In the host's seat only. */
    struct parcc_task task CREW_LINE;
    int members, detached;
    struct parcc_windows windows;
    struct parcc_zones zones;
    int turn CREW_LINE;
};

struct crew_member {
    int process; /* 0 for the host, or if it is hidden from the host */
    struct parcc_load load;
    int speed;
    const char *log;
    long log_size;
};

static struct {
    struct parcc_node node;
    int *weights;
    unsigned long calls;
    int met, members; /* ranks at the meeting, and in the current fork */
    /* Two sparse areas for each rank. A guest logs to each in turn, so that the host can merge one
     * round during the next; the host keeps the context and the table's list in its own. */
    char *areas;
    size_t area_size;
    struct crew_member *all; /* on the host */
} crew_self = {.node = {.size = 1, .cores = 1}};

static struct crew_seat *crew_seat_of(int rank)
{
    return (struct crew_seat *)(crew_self.node.segments + rank * crew_self.node.segment_size);
}

static struct parcc_buffer crew_area(int rank, int which)
{
    char *start = crew_self.areas + (2 * rank + which) * crew_self.area_size;
    return (struct parcc_buffer){{start, start + crew_self.area_size}, start, true};
}

/* Takes a chunk of a block, or returns false if there is none to be had. */
static bool crew_take(struct crew_seat *seat, const struct parcc_task *task, long least, bool own,
                      struct parcc_run *chunk)
{
    uint64_t block = __atomic_load_n(&seat->block, __ATOMIC_RELAXED), rest;
    do {
        long first = (long)((block & ~CREW_BEGUN) >> 32), end = (long)(uint32_t)block;
        long size = PARCC_MAX(least, (end - first) / (task->flags & PARCC_TASK_UNEVEN ? 8 : 2));
        if (first == end || (!own && !(block & CREW_BEGUN) && (task->flags & PARCC_TASK_PATIENT)))
            return false;
        if (end - first < size + least)
            size = end - first;
        *chunk = (struct parcc_run){own ? first : end - size, own ? first + size : end};
        rest = own ? (block + CREW_BLOCK(size, 0)) | CREW_BEGUN : block - size;
    } while (!__atomic_compare_exchange_n(&seat->block, &block, rest, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    return true;
}

/* A kernel may have a cost for each call, so a block is not cut finer than balance requires. */
static long crew_least(const struct parcc_task *task, int members)
{
    long units = task->units.end - task->units.first;
    long finest = units / members / (task->flags & PARCC_TASK_UNEVEN ? 128 : 32);
    return task->flags & PARCC_TASK_WEIGHTED ? units : PARCC_MAX(task->least, finest);
}

/* Returns how many units it ran. */
static long crew_work(const struct parcc_assignment *assignment, int members,
                      struct parcc_buffer *log, struct parcc_outcome *outcome)
{
    const struct parcc_task *task = &assignment->task;
    long began = parcc_os_nanoseconds(), least = crew_least(task, members), units = 0;
    bool indivisible = (task->units.end - task->units.first) / members < 2 * least;
    int i, rank = crew_self.node.rank;
    struct parcc_run chunk;
    /* Where blocks go whole, the only theft is the host's from a guest that is late. */
    bool steals = !indivisible || (rank == 0 && !(task->flags & PARCC_TASK_PATIENT));
    for (i = 0; i < (steals ? members : 1); i++)
        while (crew_take(crew_seat_of((rank + i) % members), task, least, i == 0, &chunk)) {
            parcc_task_run(assignment, chunk, log, outcome);
            units += chunk.end - chunk.first;
        }
    outcome->busy += parcc_os_nanoseconds() - began;
    return units;
}

/* Guests. */

static void crew_note_signal(int number)
{
    crew_seat_of(crew_self.node.rank)->fatal_signal = number;
    signal(number, SIG_DFL);
    raise(number);
}

/* Maps the mirror at the first task, so that start-up need not wait for it. */
static bool crew_mirror_ready(struct parcc_mirror *mirror)
{
    static enum { CREW_UNMAPPED, CREW_MAPPED, CREW_DETACHED, CREW_BROKEN } state;
    const struct crew_seat *host = crew_seat_of(0);
    if (state == CREW_UNMAPPED) {
        mirror->windows = host->windows;
        mirror->file = crew_self.node.memory;
        state = crew_self.areas && parcc_mirror_open(mirror) ? CREW_MAPPED : CREW_BROKEN;
    }
    if (state == CREW_MAPPED && host->detached)
        state = parcc_mirror_detach(mirror) ? CREW_DETACHED : CREW_BROKEN;
    if (state != CREW_BROKEN)
        parcc_mirror_fence(mirror, &host->zones);
    return state != CREW_BROKEN;
}

static void crew_do_task(struct crew_seat *seat, struct parcc_mirror *mirror, unsigned libm)
{
    struct crew_seat *host = crew_seat_of(0);
    struct parcc_assignment assignment = {host->task, crew_area(0, 0).start,
                                          (struct parcc_run *)crew_area(0, 1).start, 0};
    bool logs = assignment.task.flags & PARCC_TASK_LOGS;
    struct parcc_buffer log = crew_area(crew_self.node.rank, logs ? host->turn : 0);
    struct parcc_outcome outcome = {0};
    long units = 0;
    if (crew_mirror_ready(mirror) && (!assignment.task.libm || assignment.task.libm == libm)) {
        assignment.offset = mirror->offset;
        units = crew_work(&assignment, host->members, &log, &outcome);
    }
    seat->outcome = outcome;
    seat->units = units;
    seat->log_size = PARCC_BUFFER_SIZE(log);
}

/* The guest accepts a call or the host withdraws it, whichever comes first. */
static bool crew_settle(struct crew_seat *seat, int call, enum crew_state result)
{
    return __atomic_compare_exchange_n(&seat->state, &call, result, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

/* These misses can overlap the one that accepting the offer takes. */
static void crew_prefetch_task(void)
{
    const char *task = (const char *)&crew_seat_of(0)->task;
    __builtin_prefetch(task);
    __builtin_prefetch(task + 64);
    __builtin_prefetch(crew_self.areas);
    __builtin_prefetch(&crew_seat_of(0)->turn);
}

static void crew_serve(void (*when_summoned)(void))
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    struct crew_seat *seat = crew_seat_of(crew_self.node.rank);
    struct parcc_mirror mirror = {0};
    struct parcc_wait waiting = {0};
    unsigned libm = parcc_libm_identity();
    int i, state;
    for (i = 0; i < PARCC_LENGTH(fatal); i++)
        signal(fatal[i], crew_note_signal);
    while ((state = __atomic_load_n(&seat->state, __ATOMIC_RELAXED)) != CREW_DISMISSED) {
        if (state != CREW_OFFERED && state != CREW_SUMMONED) {
            if (waiting.began)
                parcc_pin_repay(&seat->loan);
            parcc_wait_step(&waiting, &seat->bell);
            continue;
        }
        waiting = (struct parcc_wait){0};
        crew_prefetch_task();
        if (!crew_settle(seat, state, CREW_ACCEPTED))
            continue;
        if (state == CREW_SUMMONED)
            when_summoned();
        else
            crew_do_task(seat, &mirror, libm);
        __atomic_store_n(&seat->answered, seat->call, __ATOMIC_RELEASE);
        parcc_bell_ring(&crew_seat_of(0)->bell);
    }
}

/* The areas lie in the mirror's file, above every address. They are too large ever to need moving,
 * unless addresses are limited. */
static void crew_map_areas(void)
{
    uintptr_t room = PARCC_MIN(parcc_os_limit(PARCC_LIMIT_ADDRESSES) / 8, (uintptr_t)1 << 43);
    uintptr_t count = 2 * (uintptr_t)crew_self.node.size;
    crew_self.area_size = PARCC_MIN(room / count, (uintptr_t)1 << 36) & -parcc_os_page_size();
    crew_self.areas =
        parcc_os_map(0, count * crew_self.area_size, crew_self.node.memory, PARCC_DETACHED / 2);
    if (crew_self.areas)
        PARCC_SYSCALL(SYS_madvise, crew_self.areas, count * crew_self.area_size, MADV_DONTDUMP);
}

static bool crew_is_contended(int rank)
{
    return parcc_load_contended(&crew_self.all[rank].load, crew_self.all[rank].process);
}

static void crew_list_members(const int *weights)
{
    struct parcc_peer peer;
    int rank;
    crew_self.all = parcc_alloc(crew_self.met, sizeof *crew_self.all, true);
    crew_self.weights = parcc_alloc(crew_self.met, sizeof *crew_self.weights, false);
    for (rank = 0; rank < crew_self.met; rank++) {
        crew_self.all[rank].speed = PARCC_PACE_EVEN;
        crew_self.weights[rank] = weights ? weights[rank] : PARCC_PACE_EVEN;
        if (rank > 0 && parcc_socket_peer(crew_self.node.links[rank], &peer))
            crew_self.all[rank].process = peer.process;
        crew_is_contended(rank);
    }
}

PARCC_SHARED void parcc_crew_meet(const struct parcc_roster *roster,
                                  const struct parcc_mirror *mirror)
{
    struct parcc_node node = {.rank = roster->rank,
                              .size = roster->size,
                              .segment_size = sizeof(struct crew_seat),
                              .memory = mirror->file};
    if (roster->size == 1 || !parcc_node_meet(&node, roster->job))
        return;
    crew_self.node = node;
    if (node.rank < node.cores && !parcc_settings_override()) { /* the others will sleep */
        parcc_wait_uncrowded();
        parcc_pin();
    }
    if (node.memory >= 0)
        crew_map_areas();
    if (node.rank == 0) {
        crew_self.met = node.size;
        crew_self.node.size = crew_self.areas ? node.size : 1;
        crew_list_members(roster->weights);
        crew_seat_of(0)->windows = mirror->windows;
        return;
    }
    if (roster->follow_host)
        parcc_node_follow_host(&node);
    parcc_huge_serve(node.memory);
    crew_serve(roster->when_summoned);
}

/* The host. */

PARCC_SHARED int parcc_crew_size(void)
{
    return crew_self.node.size;
}

PARCC_SHARED int parcc_crew_cores(void)
{
    return PARCC_MIN(crew_self.node.cores, crew_self.node.size);
}

static void crew_call_guests(int members, enum crew_state state)
{
    int rank;
    crew_self.calls++;
    for (rank = 1; rank < members; rank++) {
        crew_seat_of(rank)->call = crew_self.calls;
        __atomic_store_n(&crew_seat_of(rank)->state, state, __ATOMIC_RELEASE);
        parcc_bell_ring(&crew_seat_of(rank)->bell);
    }
}

PARCC_SHARED void parcc_crew_dismiss(void)
{
    crew_call_guests(crew_self.met, CREW_DISMISSED);
}

PARCC_SHARED void parcc_crew_forget(void)
{
    crew_self.node.size = 1;
}

PARCC_SHARED void parcc_crew_detach(void)
{
    if (crew_self.met)
        crew_seat_of(0)->detached = true;
}

/* Bytes that are not rewritten stay in the guests' caches. */
static void crew_publish(void *to, const void *from, long size)
{
    if (size > 0 && memcmp(to, from, size) != 0)
        memcpy(to, from, size);
}

static void crew_publish_area(int which, const void *from, long size)
{
    struct parcc_buffer area = crew_area(0, which);
    crew_publish(parcc_buffer_add(&area, NULL, size), from, size);
}

static void crew_seek_free_core(int members)
{
    struct crew_member *all = crew_self.all;
    int rank;
    for (rank = 1; rank < members && crew_is_contended(0); rank++)
        if (all[rank].process && !crew_is_contended(rank) && parcc_pin_trade(all[rank].process)) {
            all[0].load.contended = false;
            all[rank].load.contended = true;
        }
}

PARCC_SHARED void parcc_crew_fork(const struct parcc_assignment *assignment, int members)
{
    const struct parcc_task *task = &assignment->task;
    struct crew_seat *host;
    int rank;
    if ((crew_self.members = members) == 1)
        return;
    host = crew_seat_of(0);
    crew_publish(&host->task, task, sizeof *task);
    crew_publish(&host->zones, &parcc_zones, sizeof parcc_zones);
    crew_publish(&host->members, &members, sizeof members);
    crew_publish_area(0, assignment->context, task->context_size);
    crew_publish_area(1, assignment->list, task->table.listed * (long)sizeof *assignment->list);
    if (task->flags & PARCC_TASK_LOGS)
        host->turn ^= 1;
    for (rank = 0; rank < members; rank++) {
        struct parcc_run share = parcc_table_share(task->units, crew_self.weights, members, rank);
        __atomic_store_n(&crew_seat_of(rank)->block, CREW_BLOCK(share.first, share.end),
                         __ATOMIC_RELAXED);
    }
    crew_call_guests(members, CREW_OFFERED);
    crew_seek_free_core(members);
}

/* A kernel that crashes on a guest crashes the host, as it would the sequential program. */
static void crew_await(int rank)
{
    struct crew_seat *seat = crew_seat_of(rank);
    struct parcc_wait waiting = {0};
    int process = crew_self.all[rank].process;
    bool lent = false;
    while (__atomic_load_n(&seat->answered, __ATOMIC_ACQUIRE) != crew_self.calls) {
        if (waiting.began && !lent && process && crew_is_contended(rank) &&
            (lent = parcc_pin_lend(&seat->loan, process)))
            parcc_wait_rest(&waiting);
        if (parcc_wait_step(&waiting, &crew_seat_of(0)->bell) &&
            !parcc_node_alive(&crew_self.node, rank)) {
            if (seat->fatal_signal)
                raise(seat->fatal_signal);
            parcc_fail("rank %d of this node has died", rank);
        }
    }
    if (lent)
        parcc_pin_recall(&seat->loan, process);
}

PARCC_SHARED void parcc_crew_summon(void)
{
    crew_call_guests(crew_self.met, CREW_SUMMONED);
}

PARCC_SHARED void parcc_crew_await_summoned(void)
{
    int rank;
    for (rank = 1; rank < crew_self.met; rank++)
        crew_await(rank);
}

/* Returns whether the guest left its share undone, as one that sits out does. */
static bool crew_collect(int rank, bool patient, struct parcc_outcome *outcome)
{
    struct crew_seat *seat = crew_seat_of(rank);
    crew_self.all[rank].log = crew_area(rank, crew_seat_of(0)->turn).start;
    crew_self.all[rank].log_size = 0;
    if (!patient && __atomic_load_n(&seat->state, __ATOMIC_RELAXED) == CREW_OFFERED &&
        crew_settle(seat, CREW_OFFERED, CREW_IDLE))
        return false;
    crew_await(rank);
    crew_self.all[rank].log_size = seat->log_size;
    parcc_outcome_add(outcome, &seat->outcome);
    return patient && !seat->outcome.ranks;
}

static void crew_follow_speeds(struct parcc_stint host)
{
    int rank;
    for (rank = 1; rank < crew_self.members; rank++) {
        const struct crew_seat *seat = crew_seat_of(rank);
        if (seat->answered == crew_self.calls)
            crew_self.weights[rank] =
                parcc_pace_follow(&crew_self.all[rank].speed, crew_self.weights[rank],
                                  (struct parcc_stint){seat->units, seat->outcome.busy}, host);
    }
}

PARCC_SHARED long parcc_crew_join(const struct parcc_assignment *assignment,
                                  struct parcc_buffer *log, struct parcc_outcome *outcome)
{
    struct parcc_outcome own = {0};
    bool undone = false;
    long units = 0;
    int rank;
    if (crew_self.members > 1) {
        units = crew_work(assignment, crew_self.members, log, &own);
    } else {
        long began = parcc_os_nanoseconds();
        parcc_task_run(assignment, assignment->task.units, log, &own);
        own.busy = parcc_os_nanoseconds() - began;
    }
    for (rank = 1; rank < crew_self.members; rank++)
        undone |= crew_collect(rank, assignment->task.flags & PARCC_TASK_PATIENT, outcome);
    if (!(assignment->task.flags & (PARCC_TASK_UNEVEN | PARCC_TASK_PATIENT)))
        crew_follow_speeds((struct parcc_stint){units, own.busy});
    if (undone) {
        struct parcc_assignment rest = *assignment;
        rest.task.flags &= ~PARCC_TASK_PATIENT;
        crew_work(&rest, crew_self.members, log, &own);
    }
    parcc_outcome_add(outcome, &own);
    return own.busy;
}

PARCC_SHARED const char *parcc_crew_log(int guest, long *size)
{
    *size = crew_self.all[guest].log_size;
    return crew_self.all[guest].log;
}
