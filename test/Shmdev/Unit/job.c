/* See job.h. */
#include "job.h"

#include "check.h"

#include "shmdev/heap.h"
#include "shmdev/huge.h"
#include "shmdev/mirror.h"
#include "shmdev/pin.h"
#include "shmdev/share.h"
#include "shmdev/wait.h"

#include <sched.h>
#include <stdatomic.h>

struct desk {
    struct parcc_bell bell;
    atomic_int asked, answered;
    struct parcc_windows windows;
    uintptr_t address;
    size_t size;
    long increment, sum;
    int processor;
};

struct parcc_node job_node;

static struct desk *desk_of(int rank)
{
    return (struct desk *)(job_node.segments + rank * job_node.segment_size);
}

static void post(struct desk *desk, atomic_int *counter)
{
    ++*counter;
    parcc_bell_ring(&desk->bell);
}

static void await(struct desk *desk, const atomic_int *counter, int value)
{
    struct parcc_wait wait = {0};
    while (*counter < value)
        parcc_wait_step(&wait, &desk->bell);
}

static int own_processor(void)
{
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    return CPU_COUNT(&cpus) == 1 ? sched_getcpu() : -1;
}

static _Noreturn void serve(struct desk *desk)
{
    parcc_node_follow_host(&job_node);
    parcc_huge_serve(job_node.memory);
    await(desk, &desk->asked, 1);
    struct parcc_mirror mirror = {desk->windows, job_node.memory, 0};
    CHECK(job_node.memory < 0 || parcc_mirror_open(&mirror));
    desk->processor = own_processor();
    for (;;) {
        post(desk, &desk->answered);
        await(desk, &desk->asked, desk->answered + 1);
        char *bytes = (char *)(desk->address + mirror.offset);
        desk->sum = 0;
        for (size_t i = 0; i < desk->size; i++) {
            desk->sum += bytes[i];
            bytes[i] = (char)(bytes[i] + desk->increment);
        }
    }
}

long job_add(const void *address, size_t size, int increment)
{
    struct desk *desk = desk_of(job_node.size - 1);
    uintptr_t begin = (uintptr_t)address;
    CHECK(parcc_share_hold() && parcc_shared(begin, begin + size));
    CHECK(parcc_windows_hold(&desk->windows, begin, begin + size));
    await(desk, &desk->answered, desk->asked);
    desk->address = begin;
    desk->size = size;
    desk->increment = increment;
    post(desk, &desk->asked);
    await(desk, &desk->answered, desk->asked);
    parcc_share_release();
    return desk->sum;
}

int job_processor(int rank)
{
    if (rank == 0)
        return own_processor();
    await(desk_of(rank), &desk_of(rank)->answered, 1);
    return desk_of(rank)->processor;
}

__attribute__((constructor)) static void start(void)
{
    struct parcc_launch launch;
    CHECK(parcc_launch_read(&launch));
    job_node = (struct parcc_node){
        .rank = launch.rank, .size = launch.size, .segment_size = sizeof(struct desk)};
    if (launch.rank == 0) {
        parcc_memory_start();
        job_node.memory = parcc_share_start();
        parcc_heap_start();
    }
    CHECK(parcc_node_meet(&job_node, launch.job));
    if (launch.rank > 0)
        serve(desk_of(launch.rank));
    for (int rank = 1; rank < launch.size; rank++) {
        parcc_windows_choose(&desk_of(rank)->windows);
        post(desk_of(rank), &desk_of(rank)->asked);
    }
    parcc_pin_loosen();
}
