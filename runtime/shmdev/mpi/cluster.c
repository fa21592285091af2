/* Two-level collectives. Leaders hold blocks in node order: by node, then by place in its team. */
#include "shmdev/mpi/cluster.h"

#include <stdlib.h>
#include <string.h>

static bool leads(const struct comm *comm)
{
    return comm->leaders != MPI_COMM_NULL;
}

static int own_node(const struct comm *comm)
{
    return comm->places[comm->rank].node;
}

static size_t in_node_order(const struct comm *comm, int rank)
{
    return (size_t)comm->firsts[comm->places[rank].node] + comm->places[rank].rank;
}

int cluster_barrier(const struct comm *comm)
{
    team_barrier(&comm->team);
    if (comm->nodes == 1)
        return MPI_SUCCESS;
    int error = leads(comm) ? PMPI_Barrier(comm->leaders) : MPI_SUCCESS;
    team_broadcast(&comm->team, &(char){0}, 1, 0);
    return error;
}

int cluster_broadcast(const struct comm *comm, char *bytes, size_t size, int root)
{
    struct place origin = comm->places[root];
    if (own_node(comm) == origin.node)
        team_broadcast(&comm->team, bytes, size, origin.rank);
    int error = leads(comm)
                    ? PMPI_Bcast_c(bytes, (MPI_Count)size, MPI_BYTE, origin.node, comm->leaders)
                    : MPI_SUCCESS;
    if (own_node(comm) != origin.node)
        team_broadcast(&comm->team, bytes, size, 0);
    return error;
}

/* Not in place among the leaders: MPICH 4.0.2 can crash on that unless the root is rank 0. */
static int reduce_as_leader(const struct comm *comm, const struct typed_reduction *how,
                            const void *in, void *out, struct place goal)
{
    size_t size = how->reduction.count * how->reduction.width;
    bool home = own_node(comm) == goal.node, forwards = home && goal.rank > 0;
    char *partial = must_allocate(forwards ? 2 * size : size);
    char *total = forwards ? partial + size : out;
    team_reduce(&comm->team, &how->reduction, in, partial, 0);
    int error = PMPI_Reduce_c(partial, total, (MPI_Count)how->reduction.count, how->type, how->op,
                              goal.node, comm->leaders);
    if (forwards)
        team_send(&comm->team, goal.rank, total, size);
    free(partial);
    return error;
}

int cluster_reduce(const struct comm *comm, const struct typed_reduction *how, const void *in,
                   void *out, int root)
{
    if (leads(comm))
        return reduce_as_leader(comm, how, in, out, comm->places[root]);
    team_reduce(&comm->team, &how->reduction, in, out, comm->nodes == 1 ? root : 0);
    if (comm->nodes > 1 && comm->rank == root)
        team_receive(&comm->team, 0, out, how->reduction.count * how->reduction.width);
    return MPI_SUCCESS;
}

int cluster_allreduce(const struct comm *comm, const struct typed_reduction *how, const void *in,
                      void *out)
{
    const struct reduction *reduction = &how->reduction;
    if (comm->nodes == 1) {
        team_allreduce(&comm->team, reduction, in, out);
        return MPI_SUCCESS;
    }
    team_reduce(&comm->team, reduction, in, out, 0);
    int error = leads(comm) ? PMPI_Allreduce_c(MPI_IN_PLACE, out, (MPI_Count)reduction->count,
                                               how->type, how->op, comm->leaders)
                            : MPI_SUCCESS;
    team_broadcast(&comm->team, out, reduction->count * reduction->width, 0);
    return error;
}

/* Each node's share of an array in node order. */
struct shares {
    MPI_Count *sizes;
    MPI_Aint *offsets;
};

static struct shares shares_of(const struct comm *comm, size_t size_for_each_rank)
{
    struct shares shares = {must_allocate(comm->nodes * sizeof *shares.sizes),
                            must_allocate(comm->nodes * sizeof *shares.offsets)};
    for (int node = 0; node < comm->nodes; node++) {
        shares.offsets[node] = (MPI_Aint)(comm->firsts[node] * size_for_each_rank);
        shares.sizes[node] =
            (MPI_Count)(comm->firsts[node + 1] * size_for_each_rank) - shares.offsets[node];
    }
    return shares;
}

static void shares_free(struct shares shares)
{
    free(shares.sizes);
    free(shares.offsets);
}

static int allgather_as_leader(const struct comm *comm, const char *in, char *out, size_t size)
{
    char *all = must_allocate(comm->size * size);
    struct shares shares = shares_of(comm, size);
    team_gather(&comm->team, in, all + shares.offsets[own_node(comm)], size);
    int error = PMPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_BYTE, all, shares.sizes, shares.offsets,
                                  MPI_BYTE, comm->leaders);
    for (int rank = 0; rank < comm->size; rank++)
        memcpy(out + rank * size, all + in_node_order(comm, rank) * size, size);
    shares_free(shares);
    free(all);
    return error;
}

int cluster_allgather(const struct comm *comm, const char *in, char *out, size_t size)
{
    int error = MPI_SUCCESS;
    if (comm->nodes == 1) {
        team_allgather(&comm->team, in, out, size);
        return error;
    }
    if (leads(comm))
        error = allgather_as_leader(comm, in, out, size);
    else
        team_gather(&comm->team, in, NULL, size);
    team_broadcast(&comm->team, out, comm->size * size, 0);
    return error;
}

/* `rows` has a row of blocks for each member. What travels is ordered by receiver, then sender. */
static int exchange_rows(const struct comm *comm, char *rows, size_t size)
{
    size_t members = comm->team.size, row = comm->size * size;
    char *outgoing = must_allocate(2 * members * row), *incoming = outgoing + members * row;
    struct shares shares = shares_of(comm, members * size);
    for (size_t member = 0; member < members; member++)
        for (int rank = 0; rank < comm->size; rank++)
            memcpy(outgoing + (in_node_order(comm, rank) * members + member) * size,
                   rows + member * row + rank * size, size);
    int error = PMPI_Alltoallv_c(outgoing, shares.sizes, shares.offsets, MPI_BYTE, incoming,
                                 shares.sizes, shares.offsets, MPI_BYTE, comm->leaders);
    for (size_t member = 0; member < members; member++)
        for (int rank = 0; rank < comm->size; rank++) {
            struct place from = comm->places[rank];
            size_t senders = comm->firsts[from.node + 1] - comm->firsts[from.node];
            memcpy(rows + member * row + rank * size,
                   incoming + shares.offsets[from.node] + (member * senders + from.rank) * size,
                   size);
        }
    shares_free(shares);
    free(outgoing);
    return error;
}

int cluster_alltoall(const struct comm *comm, const char *in, char *out, size_t size)
{
    if (comm->nodes == 1) {
        team_alltoall(&comm->team, in, out, size);
        return MPI_SUCCESS;
    }
    size_t row = comm->size * size;
    char *rows = leads(comm) ? must_allocate(comm->team.size * row) : NULL;
    team_gather(&comm->team, in, rows, row);
    int error = rows ? exchange_rows(comm, rows, size) : MPI_SUCCESS;
    team_scatter(&comm->team, rows, out, row);
    free(rows);
    return error;
}
