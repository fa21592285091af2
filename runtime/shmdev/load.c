/* Reads the load from /proc, and the limits from cgroups of version 2 or else version 1. */
#include "shmdev/load.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOAD_PATH = 512, LOAD_TEXT = 4096, LOAD_WINDOW_NS = 16000000 };

/* The number after `label` in a file, or -1 if there is none. */
static long load_number(const char *folder, const char *name, const char *label)
{
    char path[3 * LOAD_PATH], text[LOAD_TEXT], *end;
    sprintf(path, "%s/%s", folder, name);
    const char *at = strstr(parcc_os_read(path, text, sizeof text), label);
    if (!at)
        return -1;
    at += strlen(label);
    long number = strtol(at, &end, 10);
    return end > at ? number : -1;
}

static long load_processors_in(const char *folder)
{
    long quota = load_number(folder, "cpu.max", ""), period = load_number(folder, "cpu.max", " ");
    if (period < 0) {
        quota = load_number(folder, "cpu.cfs_quota_us", "");
        period = load_number(folder, "cpu.cfs_period_us", "");
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : LONG_MAX;
}

/* Usage includes the cache of files, which gives way. */
static long load_memory_in(const char *folder)
{
    long limit = load_number(folder, "memory.max", ""),
         used = load_number(folder, "memory.current", "");
    if (used < 0) {
        limit = load_number(folder, "memory.limit_in_bytes", "");
        used = load_number(folder, "memory.usage_in_bytes", "");
    }
    if (limit < 0 || used < 0)
        return LONG_MAX;
    long cache = load_number(folder, "memory.stat", "\ninactive_file ");
    used -= cache > 0 && cache < used ? cache : 0;
    return used < limit ? limit - used : 0;
}

/* A line of version 1 lists its controllers between colons, with commas. */
static const char *load_find_controller(const char *text, const char *controller)
{
    size_t length = strlen(controller);
    const char *at = text;
    while ((at = strstr(at, controller)) &&
           !(at > text && strchr(":,", at[-1]) && (at[length] == ':' || at[length] == ',')))
        at++;
    return at;
}

/* The least that this process's cgroup and its ancestors allow. */
static long load_least(const char *controller, long (*allowed_in)(const char *folder))
{
    char text[LOAD_TEXT], folder[2 * LOAD_PATH] = "/sys/fs/cgroup", *slash;
    const char *line =
        load_find_controller(parcc_os_read("/proc/self/cgroup", text, sizeof text), controller);
    if (line)
        sprintf(folder, "/sys/fs/cgroup/%s", controller);
    char *group = folder + strlen(folder);
    if (line || (line = strstr(text, "0::")))
        (void)sscanf(line, "%*[^/]%511[^\n]", group);
    long least = LONG_MAX;
    for (;; *slash = '\0') {
        long allowed = allowed_in(folder);
        least = PARCC_MIN(allowed, least);
        if (!(slash = strrchr(group, '/')))
            return least;
    }
}

PARCC_SHARED long parcc_load_quota(void)
{
    return load_least("cpu", load_processors_in);
}

PARCC_SHARED long parcc_load_spare_memory(void)
{
    long kibibytes = load_number("/proc", "meminfo", "MemAvailable:");
    long allowed = load_least("memory", load_memory_in);
    return kibibytes >= 0 && kibibytes < allowed / 1024 ? kibibytes * 1024 : allowed;
}

/* Time asleep is no evidence either way. */
PARCC_SHARED bool parcc_load_contended(struct parcc_load *load, int thread)
{
    char path[40] = "/proc/thread-self/schedstat", text[64], *rest;
    long now = parcc_os_nanoseconds();
    if (now - load->sampled < LOAD_WINDOW_NS)
        return load->contended;
    if (thread)
        sprintf(path, "/proc/%d/schedstat", thread);
    long running = strtol(parcc_os_read(path, text, sizeof text), &rest, 10) - load->running;
    long queued = strtol(rest, NULL, 10) - load->queued;
    if (!load->sampled || labs(running + queued) > LOAD_WINDOW_NS / 2) {
        load->contended = load->sampled && queued > running / 3;
        load->running += running;
        load->queued += queued;
    }
    load->sampled = now;
    return load->contended;
}
