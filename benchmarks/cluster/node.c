/* Models the ranks of one simulated node, in place of the runtime's crew.c and stage.c. Their
 * shares run one after another, and the node is charged for the longest, and for a fork and join.
 * So nothing is stolen, and the ranks do not compete for memory. */
#include "itermap/crew.h"
#include "itermap/stage.h"

#include <mpi.h>
#include <time.h>

enum { FORK_AND_JOIN = 1 }; /* microseconds, as in docs/runtime.md */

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

/* Unlike clock_gettime here, this is the real clock. */
static long real_nanoseconds(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

long parcc_crew_join(const struct parcc_assignment *assignment, struct parcc_buffer *log,
                     struct parcc_outcome *outcome)
{
    long began = parcc_os_nanoseconds(), elapsed;
    long longest = 1, total = 0;
    smpi_bench_end();
    for (int rank = 0; rank < forked_members; rank++) {
        struct parcc_run share =
            parcc_table_share(assignment->task.units, NULL, forked_members, rank);
        struct parcc_outcome own = {0};
        long start = real_nanoseconds(), time;
        parcc_task_run(assignment, share, log, &own);
        time = real_nanoseconds() - start;
        longest = PARCC_MAX(longest, time);
        total += time;
        parcc_outcome_add(outcome, &own);
    }
    smpi_execute_flops((double)longest); /* this machine counts as doing one a nanosecond */
    smpi_bench_begin();
    if (forked_members > 1)
        smpi_usleep(FORK_AND_JOIN);
    elapsed = parcc_os_nanoseconds() - began;
    outcome->busy += (long)((double)elapsed * (double)total / (double)longest);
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
