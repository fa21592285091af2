/* Choosing and holding a processor.
 *
 * A rank holds a processor by binding a socket named after it. So ranks need no agreement, other
 * jobs see the claim, and the kernel drops it however the rank ends. */
#include "shmdev/pin.h"

#include "shmdev/launch.h"
#include "shmdev/libc.h"
#include "shmdev/load.h"
#include "shmdev/socket.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIN_WORD_BITS = sizeof(long) * CHAR_BIT,
    PIN_MAX_CPUS = sizeof(struct parcc_cpus) * CHAR_BIT,
    PIN_PATH = 512
};

static struct parcc_cpus pin_allowed;
static int pin_home = -1;

static bool pin_has(const struct parcc_cpus *cpus, int cpu)
{
    return cpus->words[cpu / PIN_WORD_BITS] >> cpu % PIN_WORD_BITS & 1;
}

static int pin_count(const struct parcc_cpus *cpus)
{
    int count = 0, word;
    for (word = 0; word < PIN_MAX_CPUS / PIN_WORD_BITS; word++)
        count += __builtin_popcountl(cpus->words[word]);
    return count;
}

/* In these, thread 0 is the caller. */
static bool pin_get_affinity(int thread, struct parcc_cpus *cpus)
{
    memset(cpus, 0, sizeof *cpus);
    return PARCC_SYSCALL(SYS_sched_getaffinity, thread, sizeof *cpus, cpus) > 0;
}

static bool pin_set_affinity(int thread, const struct parcc_cpus *cpus)
{
    return PARCC_SYSCALL(SYS_sched_setaffinity, thread, sizeof *cpus, cpus) == 0;
}

static bool pin_move(int thread, int cpu)
{
    struct parcc_cpus only = {{0}};
    only.words[cpu / PIN_WORD_BITS] = 1UL << cpu % PIN_WORD_BITS;
    return pin_set_affinity(thread, &only);
}

/* The one processor that a thread is pinned to, or -1. */
static int pin_home_of(int thread)
{
    struct parcc_cpus cpus;
    int word = 0;
    if (!pin_get_affinity(thread, &cpus) || pin_count(&cpus) != 1)
        return -1;
    while (!cpus.words[word])
        word++;
    return word * PIN_WORD_BITS + __builtin_ctzl(cpus.words[word]);
}

PARCC_SHARED void parcc_cpus_add_allowed(struct parcc_cpus *cpus)
{
    struct parcc_cpus allowed;
    pin_get_affinity(0, &allowed);
    parcc_cpus_add(cpus, &allowed);
}

PARCC_SHARED void parcc_cpus_add(struct parcc_cpus *cpus, const struct parcc_cpus *more)
{
    int word;
    for (word = 0; word < PIN_MAX_CPUS / PIN_WORD_BITS; word++)
        cpus->words[word] |= more->words[word];
}

PARCC_SHARED int parcc_cpus_capacity(const struct parcc_cpus *cpus)
{
    int count = pin_count(cpus);
    long quota = parcc_load_quota();
    return quota < count ? (int)quota : count;
}

/* Whether the processor is not the first of its core that this rank may use. */
static bool pin_is_sibling(int cpu)
{
    char path[PIN_PATH], text[64];
    sprintf(path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    long first = strtol(parcc_os_read(path, text, sizeof text), NULL, 10);
    return *text && first < cpu && pin_has(&pin_allowed, (int)first);
}

static bool pin_is_on_node(int cpu, unsigned numa_node)
{
    char path[PIN_PATH];
    sprintf(path, "/sys/devices/system/cpu/cpu%d/node%u", cpu, numa_node);
    int fd = parcc_os_open(path);
    parcc_os_close(fd);
    return fd >= 0;
}

/* Holds the processor among the ranks of `scope`, for as long as this one runs. */
static bool pin_claim(int cpu, const char *scope)
{
    char name[PARCC_SOCKET_NAME];
    int fd = parcc_socket_open();
    sprintf(name, "parcc-cpu%d-%s", cpu, scope);
    if (parcc_socket_bind(fd, name))
        return true;
    parcc_os_close(fd);
    return false;
}

/* Starts from where the scheduler put this rank, which avoids processors that others keep busy. */
static int pin_choose(const char *job, bool exclusive)
{
    unsigned here = 0, numa_node = 0;
    int drawback, i;
    PARCC_SYSCALL(SYS_getcpu, &here, &numa_node);
    for (drawback = 0; drawback < 4; drawback++)
        for (i = 0; i < PIN_MAX_CPUS; i++) {
            int cpu = (int)((here + i) % PIN_MAX_CPUS);
            if (pin_has(&pin_allowed, cpu) &&
                2 * pin_is_sibling(cpu) + !pin_is_on_node(cpu, numa_node) == drawback &&
                (!exclusive || pin_claim(cpu, "all")) && pin_claim(cpu, job))
                return cpu;
        }
    return -1;
}

PARCC_SHARED void parcc_pin(void)
{
    struct parcc_launch launch;
    parcc_launch_read(&launch);
    if (pin_home < 0 && pin_get_affinity(0, &pin_allowed) &&
        (pin_home = pin_choose(launch.job, true)) < 0)
        pin_home = pin_choose(launch.job, false);
    if (pin_home >= 0)
        pin_move(0, pin_home);
}

PARCC_SHARED void parcc_pin_loosen(void)
{
    if (pin_home >= 0)
        pin_set_affinity(0, &pin_allowed);
}

PARCC_SHARED void parcc_pin_return(void)
{
    struct parcc_cpus current;
    if (pin_home < 0 || parcc_libc_sched_getcpu() == pin_home)
        return;
    /* A program that has set its own affinity keeps it. */
    if (!pin_get_affinity(0, &current) || !pin_has(&current, pin_home)) {
        pin_home = -1;
        return;
    }
    pin_move(0, pin_home);
    pin_set_affinity(0, &current);
}

PARCC_SHARED bool parcc_pin_lend(struct parcc_loan *loan, int thread)
{
    int home = pin_home < 0 ? -1 : pin_home_of(thread);
    __atomic_store_n(&loan->home, home + 1, __ATOMIC_RELAXED);
    if (home >= 0)
        pin_move(thread, pin_home);
    return home >= 0;
}

/* The borrower may keep the lender from running for a time slice, so it cannot wait to be moved. */
PARCC_SHARED void parcc_pin_repay(const struct parcc_loan *loan)
{
    int home = __atomic_load_n(&loan->home, __ATOMIC_RELAXED) - 1;
    if (home >= 0)
        pin_move(0, home);
}

PARCC_SHARED void parcc_pin_recall(struct parcc_loan *loan, int thread)
{
    pin_move(thread, __atomic_exchange_n(&loan->home, 0, __ATOMIC_RELAXED) - 1);
    parcc_pin_return();
}

/* A thread that the launcher bound to its processor ends up bound to the other. */
PARCC_SHARED bool parcc_pin_trade(int thread)
{
    struct parcc_cpus current;
    int home = pin_home_of(thread);
    if (pin_home < 0 || home < 0 || !pin_get_affinity(0, &current) ||
        (pin_count(&current) > 1 && memcmp(&current, &pin_allowed, sizeof current) != 0) ||
        !pin_move(thread, pin_home))
        return false;
    pin_move(0, pin_home = home);
    if (pin_has(&current, home))
        pin_set_affinity(0, &current);
    return true;
}
