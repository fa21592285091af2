/* Choosing and holding a processor.
 *
 * A rank holds a processor by binding a socket named after it. So ranks need no agreement, other
 * jobs see the claim, and the kernel drops it however the rank ends. */
#include "shmdev/pin.h"

#include "shmdev/launch.h"
#include "shmdev/libc.h"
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

static bool pin_get_affinity(struct parcc_cpus *cpus)
{
    memset(cpus, 0, sizeof *cpus);
    return PARCC_SYSCALL(SYS_sched_getaffinity, 0, sizeof *cpus, cpus) > 0;
}

static void pin_set_affinity(const struct parcc_cpus *cpus)
{
    PARCC_SYSCALL(SYS_sched_setaffinity, 0, sizeof *cpus, cpus);
}

static void pin_go_home(void)
{
    struct parcc_cpus home = {{0}};
    home.words[pin_home / PIN_WORD_BITS] = 1UL << pin_home % PIN_WORD_BITS;
    pin_set_affinity(&home);
}

PARCC_SHARED void parcc_cpus_add_allowed(struct parcc_cpus *cpus)
{
    struct parcc_cpus allowed;
    pin_get_affinity(&allowed);
    parcc_cpus_add(cpus, &allowed);
}

PARCC_SHARED void parcc_cpus_add(struct parcc_cpus *cpus, const struct parcc_cpus *more)
{
    int word;
    for (word = 0; word < PIN_MAX_CPUS / PIN_WORD_BITS; word++)
        cpus->words[word] |= more->words[word];
}

/* The processors' worth of time that one cgroup allows, under version 2 or else version 1. */
static long pin_group_quota(const char *group)
{
    char path[2 * PIN_PATH], text[64], *period;
    sprintf(path, "/sys/fs/cgroup%s/cpu.max", group);
    long quota = strtol(parcc_os_read(path, text, sizeof text), &period, 10);
    if (!*text) {
        sprintf(path, "/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", group);
        quota = strtol(parcc_os_read(path, text, sizeof text), NULL, 10);
        sprintf(path, "/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", group);
        period = quota > 0 ? parcc_os_read(path, text, sizeof text) : text;
    }
    long length = strtol(period, NULL, 10);
    return quota > 0 && length > 0 ? (quota + length - 1) / length : LONG_MAX;
}

/* The least quota of this process's cgroup and its ancestors. */
static long pin_quota(void)
{
    char text[4 * PIN_PATH], group[PIN_PATH] = "", *slash;
    const char *line = strstr(parcc_os_read("/proc/self/cgroup", text, sizeof text), ":cpu,");
    if (line || (line = strstr(text, ":cpu:")) || (line = strstr(text, "0::")))
        (void)sscanf(line, "%*[^/]%511[^\n]", group);
    long least = pin_group_quota("");
    for (; group[0] && group[1] && (slash = strrchr(group, '/')); *slash = '\0') {
        long quota = pin_group_quota(group);
        least = quota < least ? quota : least;
    }
    return least;
}

PARCC_SHARED int parcc_cpus_capacity(const struct parcc_cpus *cpus)
{
    int count = 0, word;
    for (word = 0; word < PIN_MAX_CPUS / PIN_WORD_BITS; word++)
        count += __builtin_popcountl(cpus->words[word]);
    long quota = pin_quota();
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
    if (pin_home < 0 && pin_get_affinity(&pin_allowed) &&
        (pin_home = pin_choose(launch.job, true)) < 0)
        pin_home = pin_choose(launch.job, false);
    if (pin_home >= 0)
        pin_go_home();
}

PARCC_SHARED void parcc_pin_loosen(void)
{
    if (pin_home >= 0)
        pin_set_affinity(&pin_allowed);
}

PARCC_SHARED void parcc_pin_return(void)
{
    struct parcc_cpus current;
    if (pin_home < 0 || parcc_libc_sched_getcpu() == pin_home)
        return;
    /* A program that has set its own affinity keeps it. */
    if (!pin_get_affinity(&current) || !pin_has(&current, pin_home)) {
        pin_home = -1;
        return;
    }
    pin_go_home();
    pin_set_affinity(&current);
}
