/* The point-to-point entry points. */
#include "shmdev/mpi/device.h"
#include "shmdev/mpi/request.h"

static int finish(struct operation *operation, MPI_Status *status)
{
    device_wait(&operation->transfer);
    return request_settle(comm_raise(operation->comm, operation_conclude(operation, status)));
}

static int block(struct operation *operation, MPI_Status *status)
{
    int error = operation_start(operation);
    return error ? error : finish(operation, status);
}

static int launch(struct request *request, MPI_Request *handle)
{
    if (request->operation.mode == MODE_RECEIVE)
        buffer_hold_type(&request->operation.buffer);
    *handle = request->handle;
    return request_start(request);
}

static int begin(const struct operation *operation, MPI_Request *handle)
{
    return launch(request_new(operation), handle);
}

static int prepare(const struct operation *operation, MPI_Request *handle)
{
    struct request *request = request_new(operation);
    buffer_hold_type(&request->operation.buffer);
    request->persistent = true;
    *handle = request->handle;
    return MPI_SUCCESS;
}

#define SEND(name, count_type, mode)                                                               \
    int name(const void *buf, count_type count, MPI_Datatype datatype, int dest, int tag,          \
             MPI_Comm comm)                                                                        \
    {                                                                                              \
        struct operation send;                                                                     \
        return operation_describe(&send, mode, buf, count, datatype, dest, tag, comm)              \
                   ? block(&send, MPI_STATUS_IGNORE)                                               \
                   : P##name(buf, count, datatype, dest, tag, comm);                               \
    }

/* Those that return a request or a status. */
#define POST(name, count_type, buffer_type, mode, action, result_type)                             \
    int name(buffer_type *buf, count_type count, MPI_Datatype datatype, int rank, int tag,         \
             MPI_Comm comm, result_type *result)                                                   \
    {                                                                                              \
        struct operation operation;                                                                \
        return result &&                                                                           \
                       operation_describe(&operation, mode, buf, count, datatype, rank, tag, comm) \
                   ? action(&operation, result)                                                    \
                   : P##name(buf, count, datatype, rank, tag, comm, result);                       \
    }

BOTH_WIDTHS(SEND, MPI_Send, MODE_STANDARD)
BOTH_WIDTHS(SEND, MPI_Rsend, MODE_STANDARD)
BOTH_WIDTHS(SEND, MPI_Ssend, MODE_SYNCHRONOUS)
BOTH_WIDTHS(SEND, MPI_Bsend, MODE_BUFFERED)
BOTH_WIDTHS(POST, MPI_Recv, void, MODE_RECEIVE, block, MPI_Status)
BOTH_WIDTHS(POST, MPI_Isend, const void, MODE_STANDARD, begin, MPI_Request)
BOTH_WIDTHS(POST, MPI_Irsend, const void, MODE_STANDARD, begin, MPI_Request)
BOTH_WIDTHS(POST, MPI_Issend, const void, MODE_SYNCHRONOUS, begin, MPI_Request)
BOTH_WIDTHS(POST, MPI_Ibsend, const void, MODE_BUFFERED, begin, MPI_Request)
BOTH_WIDTHS(POST, MPI_Irecv, void, MODE_RECEIVE, begin, MPI_Request)
BOTH_WIDTHS(POST, MPI_Send_init, const void, MODE_STANDARD, prepare, MPI_Request)
BOTH_WIDTHS(POST, MPI_Rsend_init, const void, MODE_STANDARD, prepare, MPI_Request)
BOTH_WIDTHS(POST, MPI_Ssend_init, const void, MODE_SYNCHRONOUS, prepare, MPI_Request)
BOTH_WIDTHS(POST, MPI_Bsend_init, const void, MODE_BUFFERED, prepare, MPI_Request)
BOTH_WIDTHS(POST, MPI_Recv_init, void, MODE_RECEIVE, prepare, MPI_Request)

static int block_both(struct operation *send, struct operation *receive, MPI_Status *status)
{
    int error = operation_start(send);
    if (error)
        return error;
    error = block(receive, status);
    finish(send, MPI_STATUS_IGNORE);
    return error;
}

static int begin_both(const struct operation *send, const struct operation *receive,
                      MPI_Request *handle)
{
    struct request *request = request_new(receive);
    request->companion = request_new(send);
    int error = request_start(request->companion);
    launch(request, handle);
    return error;
}

#define EXCHANGE(name, count_type, action, result_type)                                            \
    int name(const void *sendbuf, count_type sendcount, MPI_Datatype sendtype, int dest,           \
             int sendtag, void *recvbuf, count_type recvcount, MPI_Datatype recvtype, int source,  \
             int recvtag, MPI_Comm comm, result_type *result)                                      \
    {                                                                                              \
        struct operation send, receive;                                                            \
        return result &&                                                                           \
                       operation_describe(&send, MODE_STANDARD, sendbuf, sendcount, sendtype,      \
                                          dest, sendtag, comm) &&                                  \
                       operation_describe(&receive, MODE_RECEIVE, recvbuf, recvcount, recvtype,    \
                                          source, recvtag, comm)                                   \
                   ? action(&send, &receive, result)                                               \
                   : P##name(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount,      \
                             recvtype, source, recvtag, comm, result);                             \
    }

#define REPLACE(name, count_type, action, result_type)                                             \
    int name(void *buf, count_type count, MPI_Datatype datatype, int dest, int sendtag,            \
             int source, int recvtag, MPI_Comm comm, result_type *result)                          \
    {                                                                                              \
        struct operation send, receive;                                                            \
        return result &&                                                                           \
                       operation_describe(&send, MODE_COPIED, buf, count, datatype, dest, sendtag, \
                                          comm) &&                                                 \
                       operation_describe(&receive, MODE_RECEIVE, buf, count, datatype, source,    \
                                          recvtag, comm)                                           \
                   ? action(&send, &receive, result)                                               \
                   : P##name(buf, count, datatype, dest, sendtag, source, recvtag, comm, result);  \
    }

BOTH_WIDTHS(EXCHANGE, MPI_Sendrecv, block_both, MPI_Status)
BOTH_WIDTHS(EXCHANGE, MPI_Isendrecv, begin_both, MPI_Request)
BOTH_WIDTHS(REPLACE, MPI_Sendrecv_replace, block_both, MPI_Status)
BOTH_WIDTHS(REPLACE, MPI_Isendrecv_replace, begin_both, MPI_Request)

static bool describe_probe(struct operation *probe, int source, int tag, MPI_Comm comm,
                           const MPI_Status *status)
{
    return status && source != MPI_PROC_NULL &&
           operation_describe(probe, MODE_RECEIVE, NULL, 0, MPI_BYTE, source, tag, comm);
}

/* Claims what it finds, unless `message` is null. */
static bool look(struct operation *probe, MPI_Message *message, MPI_Status *status)
{
    struct envelope pattern = operation_pattern(probe);
    struct transfer *found = device_probe(&pattern, message);
    if (!found)
        return false;
    status_set(status, found->envelope.source, found->envelope.tag, found->envelope.size, false);
    probe->claimed = found;
    if (message)
        *message = request_new(probe)->handle;
    return true;
}

static int look_once(struct operation *probe, int *flag, MPI_Message *message, MPI_Status *status)
{
    if (!(*flag = look(probe, message, status))) {
        device_poll();
        *flag = look(probe, message, status);
    }
    if (!*flag && message)
        *message = MPI_MESSAGE_NULL;
    return MPI_SUCCESS;
}

static int look_until_found(struct operation *probe, MPI_Message *message, MPI_Status *status)
{
    struct parcc_wait wait = {0};
    while (!look(probe, message, status))
        device_pause(&wait);
    device_resume(&wait);
    return MPI_SUCCESS;
}

int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct operation probe;
    return describe_probe(&probe, source, tag, comm, status)
               ? look_until_found(&probe, NULL, status)
               : PMPI_Probe(source, tag, comm, status);
}

int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    struct operation probe;
    return message && describe_probe(&probe, source, tag, comm, status)
               ? look_until_found(&probe, message, status)
               : PMPI_Mprobe(source, tag, comm, message, status);
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    struct operation probe;
    return flag && describe_probe(&probe, source, tag, comm, status)
               ? look_once(&probe, flag, NULL, status)
               : PMPI_Iprobe(source, tag, comm, flag, status);
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    struct operation probe;
    return flag && message && describe_probe(&probe, source, tag, comm, status)
               ? look_once(&probe, flag, message, status)
               : PMPI_Improbe(source, tag, comm, flag, message, status);
}

static int block_claimed(struct request *request, MPI_Status *status)
{
    int error = block(&request->operation, status);
    request_free(request);
    return error;
}

/* A message is a request that lacks its buffer. Null if the call is for MPI. */
static struct request *redeem(MPI_Message *message, void *buf, MPI_Count count, MPI_Datatype type)
{
    struct request *request = message ? request_find(*message) : NULL;
    if (!request || !buffer_describe(&request->operation.buffer, buf, count, type))
        return NULL;
    *message = MPI_MESSAGE_NULL;
    return request;
}

#define MATCHED(name, count_type, action, result_type)                                             \
    int name(void *buf, count_type count, MPI_Datatype datatype, MPI_Message *message,             \
             result_type *result)                                                                  \
    {                                                                                              \
        struct request *request = result ? redeem(message, buf, count, datatype) : NULL;           \
        return request ? action(request, result) : P##name(buf, count, datatype, message, result); \
    }

BOTH_WIDTHS(MATCHED, MPI_Mrecv, block_claimed, MPI_Status)
BOTH_WIDTHS(MATCHED, MPI_Imrecv, launch, MPI_Request)
