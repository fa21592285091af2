/* Operations, and the table of requests.
 *
 * MPICH's handles are integers whose top bits give the kind of object and how it is stored. The
 * 2^26 that follow MPI_REQUEST_NULL say "request, invalid", so MPICH never makes them, and would
 * report one that reached it. */
#include "shmdev/mpi/request.h"

#include "shmdev/mpi/device.h"

#include <stdlib.h>
#include <string.h>

static struct request **table, *unused, *orphans;
static unsigned table_size, orphan_count, orphans_kept;
static bool orphans_need_unpacking;

bool operation_describe(struct operation *operation, enum mode mode, const void *address,
                        MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm handle)
{
    struct comm *comm = comm_find_local(handle);
    bool receive = mode == MODE_RECEIVE;
    operation->mode = mode;
    operation->rank = rank;
    operation->tag = tag;
    operation->comm = comm;
    operation->claimed = NULL;
    return comm &&
           ((0 <= rank && rank < comm->size) || rank == MPI_PROC_NULL ||
            (receive && rank == MPI_ANY_SOURCE)) &&
           (comm_accepts_tag(tag) || (receive && tag == MPI_ANY_TAG)) &&
           buffer_describe(&operation->buffer, address, count, type);
}

struct envelope operation_pattern(const struct operation *operation)
{
    return (struct envelope){.context = operation->comm->context,
                             .source =
                                 operation->rank == MPI_ANY_SOURCE ? CHANNEL_ANY : operation->rank,
                             .tag = operation->tag == MPI_ANY_TAG ? CHANNEL_ANY : operation->tag};
}

/* The copy takes the place of the program's attached buffer, and never runs out. */
static int start_buffered(const struct operation *operation)
{
    struct request *copy = request_new(operation);
    copy->operation.mode = MODE_COPIED;
    int error = request_start(copy);
    request_free(copy);
    return error;
}

static int start_send(struct operation *send)
{
    const struct comm *comm = send->comm;
    struct buffer *buffer = &send->buffer;
    int error =
        buffer_open(buffer, send->mode == MODE_COPIED ? BUFFER_COPY : BUFFER_READ, comm->handle);
    send->transfer =
        (struct transfer){.envelope = {0, comm->context, comm->rank, send->tag, buffer->size},
                          .bytes = buffer->bytes,
                          .peer = comm->team.peers[send->rank],
                          .synchronous = send->mode == MODE_SYNCHRONOUS,
                          .done = error != MPI_SUCCESS};
    if (error)
        buffer_close(buffer, 0, comm->handle);
    else
        device_send(&send->transfer);
    return error;
}

static int start_receive(struct operation *receive)
{
    buffer_open(&receive->buffer, BUFFER_WRITE, receive->comm->handle);
    receive->transfer = (struct transfer){.envelope = operation_pattern(receive),
                                          .bytes = receive->buffer.bytes,
                                          .capacity = receive->buffer.size};
    device_receive(&receive->transfer, receive->claimed);
    return MPI_SUCCESS;
}

int operation_start(struct operation *operation)
{
    operation->error = MPI_SUCCESS;
    operation->concluded = operation->rank == MPI_PROC_NULL || operation->mode == MODE_BUFFERED;
    if (!operation->concluded)
        return operation->mode == MODE_RECEIVE ? start_receive(operation) : start_send(operation);
    operation->transfer =
        (struct transfer){.envelope = {.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG}, .done = true};
    return operation->rank == MPI_PROC_NULL ? MPI_SUCCESS : start_buffered(operation);
}

void status_set(MPI_Status *status, int source, int tag, size_t size, bool cancelled)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    PMPI_Status_set_elements_x(status, MPI_BYTE, (MPI_Count)size);
    PMPI_Status_set_cancelled(status, cancelled);
}

int operation_conclude(struct operation *operation, MPI_Status *status)
{
    const struct transfer *transfer = &operation->transfer;
    bool truncated = operation->mode == MODE_RECEIVE && transfer->moved > transfer->capacity;
    size_t received = PARCC_MIN(transfer->moved, transfer->capacity);
    if (!operation->concluded) {
        operation->concluded = true;
        int error = buffer_close(&operation->buffer, received, operation->comm->handle);
        operation->error = truncated ? MPI_ERR_TRUNCATE : error;
    }
    status_set(status, transfer->envelope.source, transfer->envelope.tag, received,
               transfer->cancelled);
    return operation->error;
}

static void grow_table(void)
{
    unsigned more = table_size ? table_size : 64;
    struct request **larger = must_allocate((table_size + more) * sizeof(struct request *));
    struct request *fresh = must_allocate(more * sizeof *fresh);
    if (table)
        memcpy(larger, table, table_size * sizeof(struct request *));
    free(table);
    for (table = larger; more-- > 0; unused = fresh++) {
        table[table_size++] = fresh;
        fresh->handle = MPI_REQUEST_NULL + (int)table_size;
        fresh->next = unused;
    }
}

struct request *request_new(const struct operation *operation)
{
    if (!unused)
        grow_table();
    struct request *request = unused;
    unused = request->next;
    /* The rest is set on starting. */
    memcpy(&request->operation, operation, offsetof(struct operation, transfer));
    request->operation.buffer.owns_type = false;
    request->companion = NULL;
    request->persistent = request->active = false;
    comm_retain(operation->comm);
    return request;
}

struct request *request_find(MPI_Request handle)
{
    unsigned index = (unsigned)handle - (unsigned)MPI_REQUEST_NULL - 1;
    return index < table_size ? table[index] : NULL;
}

int request_start(struct request *request)
{
    request->active = true;
    return operation_start(&request->operation);
}

bool request_is_done(const struct request *request)
{
    return !request->active || (transfer_is_done(&request->operation.transfer) &&
                                (!request->companion || request_is_done(request->companion)));
}

void request_wait(const struct request *request)
{
    for (; request && request->active; request = request->companion)
        device_wait(&request->operation.transfer);
}

int request_status(struct request *request, MPI_Status *status)
{
    if (request->active)
        return operation_conclude(&request->operation, status);
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, false);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = MPI_SUCCESS;
    return MPI_SUCCESS;
}

static void recycle(struct request *request)
{
    if (request->companion)
        recycle(request->companion);
    request_status(request, MPI_STATUS_IGNORE);
    buffer_drop_type(&request->operation.buffer);
    comm_release(request->operation.comm);
    request->next = unused;
    unused = request;
}

static bool needs_unpacking(const struct request *request)
{
    return request->operation.mode == MODE_RECEIVE && !request->operation.buffer.contiguous;
}

static void tend_orphans(void)
{
    orphans_need_unpacking = false;
    for (struct request **link = &orphans; *link;) {
        struct request *orphan = *link;
        if (request_is_done(orphan)) {
            *link = orphan->next;
            orphan_count--;
            recycle(orphan);
        } else {
            orphans_need_unpacking |= needs_unpacking(orphan);
            link = &orphan->next;
        }
    }
    orphans_kept = orphan_count;
}

void request_free(struct request *request)
{
    if (request_is_done(request)) {
        recycle(request);
        return;
    }
    request->next = orphans;
    orphans = request;
    orphans_need_unpacking |= needs_unpacking(request);
    if (++orphan_count > 2 * orphans_kept) {
        device_poll();
        tend_orphans();
    }
}

int request_settle(int error)
{
    if (orphans_need_unpacking)
        tend_orphans();
    return error;
}

/* A receive may never be matched, and nobody would notice. */
void request_drain_orphans(void)
{
    for (const struct request *orphan = orphans; orphan; orphan = orphan->next)
        request_wait(orphan->operation.mode == MODE_RECEIVE ? orphan->companion : orphan);
    tend_orphans();
}
