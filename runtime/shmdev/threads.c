/* Counts this process's threads. */
#include "shmdev/threads.h"

static uintptr_t threads_at_start;

static uintptr_t threads_count(void)
{
    enum { THREADS_FIELD = 20 };
    uintptr_t fields[PARCC_STATUS_FIELDS];
    parcc_os_status(fields);
    return fields[THREADS_FIELD];
}

PARCC_SHARED void parcc_threads_start(void)
{
    threads_at_start = threads_count();
}

PARCC_SHARED bool parcc_threads_are_ours(void)
{
    return threads_at_start > 0 && threads_count() == threads_at_start;
}
