/* Rank 0 summons the workers by the usual routes, and then broadcasts the call. */
#include "itermap/collective.h"

#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/link.h"
#include "itermap/region.h"
#include "itermap/settings.h"

static int collective_ranks;
static long collective_thread;

PARCC_SHARED void parcc_collective_start(int ranks)
{
    collective_ranks = ranks;
    collective_thread = PARCC_SYSCALL(SYS_gettid);
}

PARCC_SHARED int parcc_collective_ranks(void)
{
    if (collective_ranks < 2 || collective_thread != PARCC_SYSCALL(SYS_gettid) ||
        !parcc_region_close())
        return 1;
    parcc_region_open();
    return collective_ranks;
}

PARCC_SHARED int parcc_collective_is_forced(void)
{
    return parcc_settings.force;
}

/* Workers pass zeros. */
static void collective_call(long name, const void *arguments, long size)
{
    long header[] = {name, size};
    void *copy;
    parcc_link_broadcast(header, sizeof header, MPI_COMM_WORLD);
    copy = parcc_alloc(header[1], 1, false);
    if (arguments)
        memcpy(copy, arguments, size);
    parcc_link_broadcast(copy, (int)header[1], MPI_COMM_WORLD);
    ((void (*)(const void *))parcc_task_code(header[0]))(copy);
    parcc_release(copy);
}

PARCC_SHARED void parcc_collective_join(void)
{
    parcc_crew_summon();
    collective_call(0, NULL, 0);
    parcc_crew_await_summoned();
}

PARCC_SHARED void parcc_collective(void (*function)(const void *arguments), const void *arguments,
                                   long size)
{
    while (!parcc_region_close())
        PARCC_SYSCALL(SYS_sched_yield);
    parcc_fleet_tell(PARCC_ORDER_SUMMONS, NULL, 0);
    parcc_crew_summon();
    collective_call(parcc_task_name((uintptr_t)function), arguments, size);
    parcc_crew_await_summoned();
    parcc_region_open();
}
