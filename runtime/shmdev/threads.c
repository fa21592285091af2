/* Counts this process's threads. */
#include "shmdev/threads.h"

#include <stdlib.h>
#include <string.h>

static long threads_at_start;

/* The count is field 20 of /proc/pid/stat, and field 2, a name in brackets, may hold spaces. */
static long threads_count(void)
{
    char text[512];
    const char *at = strrchr(parcc_os_read("/proc/self/stat", text, sizeof text), ')');
    int field;
    for (field = 2; at && field < 20; field++)
        at = strchr(at + 1, ' ');
    return at ? strtol(at, NULL, 10) : 0;
}

PARCC_SHARED void parcc_threads_start(void)
{
    threads_at_start = threads_count();
}

PARCC_SHARED bool parcc_threads_are_ours(void)
{
    return threads_at_start > 0 && threads_count() == threads_at_start;
}
