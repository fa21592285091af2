/* The job that this process is a rank of, as far as that can be known without MPI. */
#ifndef PARCC_SHMDEV_LAUNCH_H
#define PARCC_SHMDEV_LAUNCH_H

#include "shmdev/os.h"

enum { PARCC_JOB_NAME = 64 };

/* What MPICH's or Open MPI's launcher says in the environment. */
struct parcc_launch {
    int rank, size;
    int local_size;           /* ranks on this node */
    char job[PARCC_JOB_NAME]; /* the same for those ranks, and for no other running job */
};

/* False under any other launcher, or none. Then only `job` is set, and is a guess. */
bool parcc_launch_read(struct parcc_launch *launch);
/* A name for a job, from one of its processes on this node and any further text. */
void parcc_job_name(char job[PARCC_JOB_NAME], int process, const char *detail);

#endif
