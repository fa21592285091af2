/* This process's channel: using it beside the deputy, and waiting on it while MPI, too, moves. */
#ifndef PARCC_SHMDEV_MPI_DEVICE_H
#define PARCC_SHMDEV_MPI_DEVICE_H

#include "shmdev/mpi/channel.h"
#include "shmdev/node.h"

#include <mpi.h>

/* For a node that has met. Probing `unused` is what keeps MPI moving, so it must have no messages,
 * and more than one rank: MPICH takes a short cut otherwise. */
bool device_open(const struct parcc_node *node, size_t eager_limit, MPI_Comm unused);
long device_messages(void);
/* Says that others may depend on this rank's MPI at any time, so that it should not sleep. */
void device_keep_awake(void);

/* As their namesakes in channel.h. `claimed` may be null. */
void device_send(struct transfer *send);
void device_receive(struct transfer *receive, struct transfer *claimed);
void device_cancel(struct transfer *transfer);
struct transfer *device_probe(const struct envelope *pattern, bool claim);

/* Makes what progress can be made at once, for a caller that will not wait. */
void device_poll(void);
/* One step of a wait, which starts zeroed and is ended by device_resume. */
void device_pause(struct parcc_wait *wait);
void device_resume(struct parcc_wait *wait);
void device_wait(const struct transfer *transfer);

#endif
