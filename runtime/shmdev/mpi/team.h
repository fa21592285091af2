/* Collectives on bytes, among some ranks of one node. Every algorithm posts its receive before it
 * waits for a send that could close a cycle, so none relies on buffering. */
#ifndef PARCC_SHMDEV_MPI_TEAM_H
#define PARCC_SHMDEV_MPI_TEAM_H

#include "shmdev/mpi/channel.h"

struct team {
    int rank, size;
    uint32_t context;
    int *peers; /* each member's rank on the node */
};

/* A commutative operation on vectors. */
struct reduction {
    combine_fn *combine;
    size_t count, width;
};

void team_send(const struct team *team, int to, const void *bytes, size_t size);
void team_receive(const struct team *team, int from, void *bytes, size_t size);

void team_barrier(const struct team *team);
void team_broadcast(const struct team *team, void *bytes, size_t size, int root);
/* In these two, `in` may be `out`. The order of operations depends only on the sizes and root. */
void team_reduce(const struct team *team, const struct reduction *reduction, const void *in,
                 void *out, int root);
void team_allreduce(const struct team *team, const struct reduction *reduction, const void *in,
                    void *out);

/* Blocks of `size` bytes, one for each member. Member 0 gathers and scatters. */
void team_gather(const struct team *team, const void *in, void *out, size_t size);
void team_scatter(const struct team *team, const void *in, void *out, size_t size);
/* `in` may be this member's block of `out`. */
void team_allgather(const struct team *team, const void *in, void *out, size_t size);
void team_alltoall(const struct team *team, const void *in, void *out, size_t size);

#endif
