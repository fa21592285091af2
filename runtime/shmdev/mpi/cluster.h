/* Collectives on a whole communicator: by the device within each node, and by MPI among the nodes'
 * leaders if there are several. Each returns an MPI error code that has been raised. */
#ifndef PARCC_SHMDEV_MPI_CLUSTER_H
#define PARCC_SHMDEV_MPI_CLUSTER_H

#include "shmdev/mpi/comm.h"

/* One reduction, in the device's terms and in MPI's. */
struct typed_reduction {
    struct reduction reduction;
    MPI_Datatype type;
    MPI_Op op;
};

/* Across nodes, gathering at leaders pays only while there are many short messages to merge. */
enum { CLUSTER_ALLTOALL_LIMIT = 1024 };

int cluster_barrier(const struct comm *comm);
int cluster_broadcast(const struct comm *comm, char *bytes, size_t size, int root);
int cluster_reduce(const struct comm *comm, const struct typed_reduction *how, const void *in,
                   void *out, int root);
int cluster_allreduce(const struct comm *comm, const struct typed_reduction *how, const void *in,
                      void *out);
int cluster_allgather(const struct comm *comm, const char *in, char *out, size_t size);
int cluster_alltoall(const struct comm *comm, const char *in, char *out, size_t size);

#endif
