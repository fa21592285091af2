/* A send or receive in MPI's terms, and the handles by which a program holds them. */
#ifndef PARCC_SHMDEV_MPI_REQUEST_H
#define PARCC_SHMDEV_MPI_REQUEST_H

#include "shmdev/mpi/buffer.h"
#include "shmdev/mpi/comm.h"

enum mode {
    MODE_RECEIVE,
    MODE_STANDARD, /* and ready, which a standard send satisfies */
    MODE_SYNCHRONOUS,
    MODE_BUFFERED,
    MODE_COPIED /* standard, from a copy made at the start */
};

struct operation {
    enum mode mode;
    int rank, tag;
    struct comm *comm;
    struct buffer buffer;
    struct transfer *claimed; /* the message of a matched receive */
    struct transfer transfer;
    bool concluded;
    int error; /* once concluded; not yet raised */
};

/* False if the call is for MPI: either its communicator is, or MPI will reject its arguments. */
bool operation_describe(struct operation *operation, enum mode mode, const void *address,
                        MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm);
struct envelope operation_pattern(const struct operation *operation);
/* Returns an error that has been raised. */
int operation_start(struct operation *operation);
/* Once the transfer is done: stores the data, if it has not yet, and fills in the status. Returns
 * an error that has not been raised. */
int operation_conclude(struct operation *operation, MPI_Status *status);

void status_set(MPI_Status *status, int source, int tag, size_t size, bool cancelled);

struct request {
    struct operation operation;
    struct request *companion; /* the send of a send-receive */
    bool persistent, active;
    MPI_Request handle;
    struct request *next; /* among the orphans, or the unused */
};

struct request *request_new(const struct operation *operation);
/* Null for a handle of MPI's own. Matched messages have such handles too. */
struct request *request_find(MPI_Request handle);
int request_start(struct request *request);
/* Inactive requests count as done. */
bool request_is_done(const struct request *request);
void request_wait(const struct request *request);
/* As operation_conclude, leaving the request as it is. */
int request_status(struct request *request, MPI_Status *status);
/* A request that is still under way becomes an orphan, which is looked after until it is done. */
void request_free(struct request *request);
/* For the end of a call that completes something, from which the program may conclude that a
 * receive it freed is complete too. Stores the data of such receives, and returns `error`. */
int request_settle(int error);
void request_drain_orphans(void);

#endif
