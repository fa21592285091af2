/* What the device knows of a communicator. It knows one on all of its ranks or on none. */
#ifndef PARCC_SHMDEV_MPI_COMM_H
#define PARCC_SHMDEV_MPI_COMM_H

#include "shmdev/mpi/team.h"

#include <mpi.h>

/* Where a process runs. */
struct place {
    int node, rank;
};

struct comm {
    MPI_Comm handle; /* MPI_COMM_SELF once the program has freed it */
    int references, rank, size;
    uint32_t context; /* of point-to-point messages */
    struct team team; /* its ranks on this node, in order */

    int nodes;            /* numbered by their lowest ranks, their leaders */
    struct place *places; /* by rank: its node, and its place in that node's team */
    int *firsts;          /* by node, and one more: how many ranks the nodes before it have */
    MPI_Comm leaders;     /* on leaders, if there are several */
};

/* Collective. `world` gives each process's node, by any number, and its rank there; it is kept. */
void comm_start(const struct place *world);
void comm_stop(void);

/* Null if the communicator is left to MPI. */
struct comm *comm_find(MPI_Comm handle);
/* The same, for point-to-point messages. These are left to MPI if there are several nodes, since a
 * wildcard receive could not be posted to two matchers at once. */
struct comm *comm_find_local(MPI_Comm handle);
bool comm_accepts_tag(int tag);

void comm_retain(struct comm *comm);
void comm_release(struct comm *comm);
/* Calls the error handler, unless `error` is MPI_SUCCESS, and returns it. */
int comm_raise(const struct comm *comm, int error);

#endif
