/* The least that stands on the device: a constructor that shares rank 0's memory, and workers that
 * add to bytes of it on request. */
#ifndef PARCC_TEST_SHMDEV_JOB_H
#define PARCC_TEST_SHMDEV_JOB_H

#include "shmdev/node.h"

extern struct parcc_node job_node;

/* The last worker adds `increment` to each byte through its mirror, and returns their old sum. */
long job_add(const void *address, size_t size, int increment);
/* The processor to which a rank is confined, or -1 if there are several. */
int job_processor(int rank);

#endif
