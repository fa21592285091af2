/* The collective entry points. Ranks may describe the same bytes by different types, so whether the
 * device takes a call depends only on what MPI requires to be equal on all of them. */
#include "shmdev/mpi/cluster.h"
#include "shmdev/mpi/reduction.h"
#include "shmdev/mpi/request.h"

enum { DECLINED = -1 }; /* no error code: the call is for MPI */

static int first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

static bool is_rank(const struct comm *comm, int rank)
{
    return comm && 0 <= rank && rank < comm->size;
}

int MPI_Barrier(MPI_Comm comm)
{
    const struct comm *known = comm_find(comm);
    return request_settle(known ? cluster_barrier(known) : PMPI_Barrier(comm));
}

static int broadcast(void *address, MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    struct buffer buffer;
    if (!is_rank(comm, root) || !buffer_describe(&buffer, address, count, type))
        return DECLINED;
    int error = buffer_open(&buffer, comm->rank == root ? BUFFER_READ : BUFFER_WRITE, handle);
    error = first_error(error, cluster_broadcast(comm, buffer.bytes, buffer.size, root));
    return first_error(error, buffer_close(&buffer, comm->rank == root ? 0 : buffer.size, handle));
}

static bool are_operands(const void *sendbuf, const void *recvbuf)
{
    return sendbuf && recvbuf && recvbuf != MPI_IN_PLACE && sendbuf != recvbuf;
}

static int reduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype type, MPI_Op op,
                  int root, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    struct typed_reduction how = {.type = type, .op = op};
    if (!is_rank(comm, root) || !reduction_describe(&how.reduction, count, type, op) ||
        !(comm->rank == root ? are_operands(sendbuf, recvbuf) : sendbuf && sendbuf != MPI_IN_PLACE))
        return DECLINED;
    return cluster_reduce(comm, &how, sendbuf == MPI_IN_PLACE ? recvbuf : sendbuf, recvbuf, root);
}

static int allreduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype type,
                     MPI_Op op, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    struct typed_reduction how = {.type = type, .op = op};
    if (!comm || !reduction_describe(&how.reduction, count, type, op) ||
        !are_operands(sendbuf, recvbuf))
        return DECLINED;
    return cluster_allreduce(comm, &how, sendbuf == MPI_IN_PLACE ? recvbuf : sendbuf, recvbuf);
}

/* An all-to-all if `personal`, and otherwise an allgather. */
static int exchange_blocks(bool personal, const void *sendbuf, MPI_Count sendcount,
                           MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                           MPI_Datatype recvtype, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    bool in_place = sendbuf == MPI_IN_PLACE;
    struct buffer in, out;
    if (!comm || !buffer_describe(&out, recvbuf, recvcount * comm->size, recvtype))
        return DECLINED;
    size_t block = out.size / comm->size;
    if (block == 0 || (personal && comm->nodes > 1 && block > CLUSTER_ALLTOALL_LIMIT))
        return DECLINED;
    in = out;
    if (!in_place &&
        (!buffer_describe(&in, sendbuf, sendcount * (personal ? comm->size : 1), sendtype) ||
         in.size != (personal ? out.size : block)))
        return DECLINED;
    int error = buffer_open(&in, in_place && personal ? BUFFER_COPY : BUFFER_READ, handle);
    buffer_open(&out, BUFFER_WRITE, handle);
    const char *own = in.bytes + (in_place && !personal ? comm->rank * block : 0);
    error = first_error(
        error, (personal ? cluster_alltoall : cluster_allgather)(comm, own, out.bytes, block));
    buffer_close(&in, 0, handle);
    return first_error(error, buffer_close(&out, out.size, handle));
}

#define BROADCAST(name, count_type, action)                                                        \
    int name(void *buffer, count_type count, MPI_Datatype datatype, int root, MPI_Comm comm)       \
    {                                                                                              \
        int result = action(buffer, count, datatype, root, comm);                                  \
        return request_settle(result != DECLINED ? result                                          \
                                                 : P##name(buffer, count, datatype, root, comm));  \
    }

#define REDUCE(name, count_type, action)                                                           \
    int name(const void *sendbuf, void *recvbuf, count_type count, MPI_Datatype datatype,          \
             MPI_Op op, int root, MPI_Comm comm)                                                   \
    {                                                                                              \
        int result = action(sendbuf, recvbuf, count, datatype, op, root, comm);                    \
        return request_settle(result != DECLINED                                                   \
                                  ? result                                                         \
                                  : P##name(sendbuf, recvbuf, count, datatype, op, root, comm));   \
    }

#define ALLREDUCE(name, count_type, action)                                                        \
    int name(const void *sendbuf, void *recvbuf, count_type count, MPI_Datatype datatype,          \
             MPI_Op op, MPI_Comm comm)                                                             \
    {                                                                                              \
        int result = action(sendbuf, recvbuf, count, datatype, op, comm);                          \
        return request_settle(                                                                     \
            result != DECLINED ? result : P##name(sendbuf, recvbuf, count, datatype, op, comm));   \
    }

#define BLOCKS(name, count_type, personal)                                                         \
    int name(const void *sendbuf, count_type sendcount, MPI_Datatype sendtype, void *recvbuf,      \
             count_type recvcount, MPI_Datatype recvtype, MPI_Comm comm)                           \
    {                                                                                              \
        int result = exchange_blocks(personal, sendbuf, sendcount, sendtype, recvbuf, recvcount,   \
                                     recvtype, comm);                                              \
        return request_settle(result != DECLINED ? result                                          \
                                                 : P##name(sendbuf, sendcount, sendtype, recvbuf,  \
                                                           recvcount, recvtype, comm));            \
    }

BOTH_WIDTHS(BROADCAST, MPI_Bcast, broadcast)
BOTH_WIDTHS(REDUCE, MPI_Reduce, reduce)
BOTH_WIDTHS(ALLREDUCE, MPI_Allreduce, allreduce)
BOTH_WIDTHS(BLOCKS, MPI_Allgather, false)
BOTH_WIDTHS(BLOCKS, MPI_Alltoall, true)
