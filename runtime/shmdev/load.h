/* What other jobs and the cgroup leave of this machine. */
#ifndef PARCC_SHMDEV_LOAD_H
#define PARCC_SHMDEV_LOAD_H

#include "shmdev/os.h"

/* The processors' worth of time that this process's cgroups allow, or LONG_MAX. */
long parcc_load_quota(void);
/* The bytes that this process could still take without swapping or being killed, or LONG_MAX. */
long parcc_load_spare_memory(void);

/* Watches one thread. Zeroed at first. */
struct parcc_load {
    long sampled;         /* when */
    long running, queued; /* the thread's totals at the last verdict */
    bool contended;
};

/* Whether a thread, or this one if that is 0, has of late spent much of its time waiting for a
 * processor. Asks the kernel only every few time slices; the first call only starts the watch. */
bool parcc_load_contended(struct parcc_load *load, int thread);

#endif
