/* Models the ranks of one simulated node, in place of the runtime's crew.c and stage.c. Their
 * shares run one after another, and the node is charged for the longest, and for a fork and join.
 * So nothing is stolen, and the ranks do not compete for memory. */
#include "itermap/crew.h"
#include "itermap/stage.h"

#include <mpi.h>
#include <time.h>

#define FORK_AND_JOIN 1e-6 /* seconds, as in docs/runtime.md */

static int forked_members;

int parcc_crew_size(void)
{
    static int size;
    if (!size) {
        const char *cores = getenv("SIMULATED_CORES");
        size = cores ? (int)strtol(cores, NULL, 10) : 1;
    }
    return size;
}

int parcc_crew_cores(void)
{
    return parcc_crew_size();
}

void parcc_crew_fork(const struct parcc_assignment *assignment, int members)
{
    (void)assignment;
    forked_members = members;
}

/* This clock is the real one, unlike the C library's here. */
static double processor_seconds(void)
{
    struct timespec time;
    PARCC_SYSCALL(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

long parcc_crew_join(const struct parcc_assignment *assignment, struct parcc_buffer *log,
                     struct parcc_outcome *outcome)
{
    long began = parcc_os_nanoseconds(), elapsed;
    double longest = 0, total = 0;
    smpi_bench_end();
    for (int rank = 0; rank < forked_members; rank++) {
        struct parcc_run share =
            parcc_table_share(assignment->task.units, NULL, forked_members, rank);
        struct parcc_outcome own = {0};
        double start = processor_seconds(), time;
        parcc_task_run(assignment, share, log, &own);
        time = processor_seconds() - start;
        longest = PARCC_MAX(longest, time);
        total += time;
        parcc_outcome_add(outcome, &own);
    }
    smpi_execute(longest + (forked_members > 1 ? FORK_AND_JOIN : 0));
    smpi_bench_begin();
    elapsed = parcc_os_nanoseconds() - began;
    outcome->busy += (long)((double)elapsed * total / longest);
    return elapsed;
}

/* All records are in the host's log. */
const char *parcc_crew_log(int guest, long *size)
{
    (void)guest;
    *size = 0;
    return "";
}

/* Nothing is summoned, and all memory is shared. */

void parcc_crew_summon(void)
{
}

void parcc_crew_await_summoned(void)
{
}

void parcc_stage_hold(void)
{
}

void parcc_stage_release(void)
{
}

bool parcc_stage_survey(const parcc_spans *touched, long *staged_bytes)
{
    (void)touched;
    *staged_bytes = 0;
    return true;
}

bool parcc_stage_in(const struct parcc_access *access)
{
    (void)access;
    return true;
}

void parcc_stage_out(void)
{
}
