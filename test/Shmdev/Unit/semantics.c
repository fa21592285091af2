/* An ordinary MPI program for two ranks, of the corners of MPI's point-to-point rules. */
#include "check.h"

#include <mpi.h>
#include <unistd.h>

enum { LONG = 1 << 20 }; /* ints: more than a packet pool holds */

#define WORLD MPI_COMM_WORLD

static int rank, peer, out[LONG], in[LONG];

static int count_of(const MPI_Status *status)
{
    int count;
    MPI_Get_count(status, MPI_INT, &count);
    return count;
}

static int class_of(int error)
{
    int error_class;
    MPI_Error_class(error, &error_class);
    return error_class;
}

static bool is_cancelled(const MPI_Status *status)
{
    int cancelled;
    MPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

/* Checks that the peer's data has come, and clears it for the next case. */
static void check_arrival(int count)
{
    for (int i = 0; i < count; i++) {
        CHECK(in[i] == 2 * i + peer);
        in[i] = -1;
    }
}

static void test_probe(void)
{
    MPI_Request requests[2];
    MPI_Status status, statuses[2];
    MPI_Message message;
    int found;
    MPI_Isend(out, LONG, MPI_INT, peer, 1, WORLD, &requests[0]);
    MPI_Isend(out, 3, MPI_INT, peer, 2, WORLD, &requests[1]);
    MPI_Probe(MPI_ANY_SOURCE, 2, WORLD, &status);
    CHECK(status.MPI_SOURCE == peer && count_of(&status) == 3);
    MPI_Iprobe(peer, 3, WORLD, &found, &status);
    CHECK(!found);
    MPI_Improbe(peer, MPI_ANY_TAG, WORLD, &found, &message, &status);
    CHECK(found && status.MPI_TAG == 1 && count_of(&status) == LONG);
    MPI_Recv(in, LONG, MPI_INT, peer, MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_TAG == 2);
    MPI_Request matched;
    MPI_Imrecv(in, LONG, MPI_INT, &message, &matched);
    MPI_Wait(&matched, &status);
    CHECK(message == MPI_MESSAGE_NULL && matched == MPI_REQUEST_NULL && status.MPI_TAG == 1);
    check_arrival(LONG);
    MPI_Waitall(2, requests, statuses);
}

static void test_synchronous(void)
{
    MPI_Request request;
    int done;
    MPI_Issend(out, 0, MPI_INT, peer, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(WORLD);
    MPI_Recv(in, 0, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void test_buffered(void)
{
    static char space[sizeof out + MPI_BSEND_OVERHEAD];
    void *address;
    int size;
    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(out, LONG, MPI_INT, peer, 0, WORLD);
    out[LONG - 1]++;
    MPI_Barrier(WORLD);
    MPI_Recv(in, LONG, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    check_arrival(LONG);
    out[LONG - 1]--;
    MPI_Buffer_detach(&address, &size);
}

static void test_persistent(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int index, done;
    MPI_Recv_init(in, 100, MPI_INT, peer, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 100, MPI_INT, peer, 0, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        do
            MPI_Request_get_status(requests[0], &done, &statuses[0]);
        while (!done);
        check_arrival(100);
        MPI_Waitall(2, requests, statuses);
        CHECK(count_of(&statuses[0]) == 100 && requests[0] != MPI_REQUEST_NULL);
    }
    MPI_Waitany(2, requests, &index, statuses);
    CHECK(index == MPI_UNDEFINED && statuses[0].MPI_TAG == MPI_ANY_TAG);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void test_cancel_receive(void)
{
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(in, 1, MPI_INT, peer, 0, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    CHECK(is_cancelled(&status));
    MPI_Barrier(WORLD);
}

static void test_cancel_send(void)
{
    MPI_Request request;
    MPI_Status status;
    int found;
    MPI_Issend(out, 1, MPI_INT, peer, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Barrier(WORLD);
    MPI_Iprobe(peer, 0, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(is_cancelled(&status) && !found);
    MPI_Barrier(WORLD);
}

static void test_null_process(void)
{
    MPI_Status status;
    MPI_Sendrecv(out, 5, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, in, 5, MPI_INT,
                 rank ? 0 : MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == (rank ? 0 : MPI_PROC_NULL) && count_of(&status) == (rank ? 5 : 0));
    check_arrival(count_of(&status));
}

static void test_errors(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Send(out, 1, MPI_INT, 2, 0, WORLD)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(out, 1, MPI_INT, peer, -5, WORLD)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Send(out, -1, MPI_INT, peer, 0, WORLD)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Bcast(out, 1, MPI_INT, 2, WORLD)) == MPI_ERR_ROOT);
    for (int count = 10; count < LONG; count *= 1000) {
        in[4] = -1;
        MPI_Irecv(in, 4, MPI_INT, peer, 0, WORLD, &requests[1]);
        MPI_Isend(out, count, MPI_INT, peer, 0, WORLD, &requests[0]);
        CHECK(class_of(MPI_Waitall(2, requests, statuses)) == MPI_ERR_IN_STATUS && in[4] == -1);
        CHECK(!statuses[0].MPI_ERROR && class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* A type that is freed early, is filled in part, and runs backwards although it has no gaps. */
static void test_types(void)
{
    MPI_Datatype backwards, absolute;
    MPI_Request request;
    MPI_Status status;
    MPI_Aint address;
    int got[6] = {-1, -1, -1, -1, -1, -1}, elements;
    MPI_Type_create_indexed_block(3, 1, (int[]){2, 1, 0}, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Irecv(got, 2, backwards, peer, 0, WORLD, &request);
    MPI_Type_free(&backwards);
    MPI_Get_address(out, &address);
    MPI_Type_create_hindexed_block(1, 4, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Send(MPI_BOTTOM, 1, absolute, peer, 0, WORLD);
    MPI_Wait(&request, &status);
    MPI_Get_elements(&status, MPI_INT, &elements);
    const int expected[] = {4 + peer, 2 + peer, peer, -1, -1, 6 + peer};
    CHECK(elements == 4 && memcmp(got, expected, sizeof got) == 0);
    MPI_Type_free(&absolute);
}

/* The receive is freed, so only a later message shows that it is complete. */
static void test_freed(void)
{
    MPI_Datatype alternate;
    MPI_Request request;
    MPI_Comm brief;
    int got[3] = {-1, -1, -1};
    MPI_Comm_dup(WORLD, &brief);
    MPI_Type_vector(2, 1, 2, MPI_INT, &alternate);
    MPI_Type_commit(&alternate);
    MPI_Irecv(got, 1, alternate, peer, 0, brief, &request);
    MPI_Request_free(&request);
    MPI_Type_free(&alternate);
    MPI_Barrier(WORLD);
    MPI_Isend(out, 2, MPI_INT, peer, 0, brief, &request);
    MPI_Request_free(&request);
    MPI_Isendrecv(out, LONG, MPI_INT, peer, 1, in, LONG, MPI_INT, peer, 1, brief, &request);
    MPI_Comm_free(&brief);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival(LONG);
    CHECK(got[0] == peer && got[1] == -1 && got[2] == 2 + peer);
}

/* Each rank in turn blocks in a call that the library leaves alone, while the other needs it. */
static void test_progress(void)
{
    MPI_Request request;
    int sum;
    if (rank == 0)
        MPI_Irecv(in, LONG, MPI_INT, 1, 0, WORLD, &request);
    else
        MPI_Send(out, LONG, MPI_INT, 0, 0, WORLD);
    MPI_Reduce_scatter_block(out, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0) {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Isend(out, LONG, MPI_INT, 1, 0, WORLD, &request);
    } else {
        MPI_Recv(in, LONG, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Reduce_scatter_block(out, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival(LONG);
}

/* The other way round: MPI must move while its rank waits in the library. */
static void test_passive_target(void)
{
    MPI_Win window;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &window);
    if (rank == 1) {
        usleep(20000);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Accumulate(out, 1000, MPI_INT, 0, 0, 1000, MPI_INT, MPI_REPLACE, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_free(&window);
    check_arrival(rank == 0 ? 1000 : 0);
}

static void test_mixed_requests(void)
{
    MPI_Request requests[4] = {MPI_REQUEST_NULL};
    MPI_Status statuses[4];
    int indices[4], found = 0, completed = 0;
    for (int way = 0; way < 3; way++) {
        MPI_Irecv(in, LONG, MPI_INT, peer, 0, WORLD, &requests[1]);
        MPI_Ibarrier(WORLD, &requests[2]);
        MPI_Isend(out, LONG, MPI_INT, peer, 0, WORLD, &requests[3]);
        if (way == 0)
            MPI_Waitall(4, requests, statuses);
        while (way == 1 && (MPI_Testany(4, requests, indices, &found, statuses),
                            !found || indices[0] != MPI_UNDEFINED))
            completed += found;
        while (way == 2 && (MPI_Testsome(4, requests, &found, indices, statuses), found >= 0))
            completed += found;
        CHECK(completed == 3 * way && requests[2] == MPI_REQUEST_NULL);
        check_arrival(LONG);
    }
}

/* Both ranks must get the same bits, even where the operands' order matters. */
static void test_reals(void)
{
    double own[2] = {rank ? -0.0 : 0.0, rank + 0.5}, greatest[2], all[4];
    float sum = (float)own[1];
    MPI_Allreduce(own, greatest, 2, MPI_DOUBLE, MPI_MAX, WORLD);
    MPI_Reduce(rank ? MPI_IN_PLACE : &sum, rank ? &sum : NULL, 1, MPI_FLOAT, MPI_SUM, 1, WORLD);
    MPI_Allgather_c(greatest, 2, MPI_DOUBLE, all, 2, MPI_DOUBLE, WORLD);
    CHECK(sum == (rank ? 2 : 0.5) && greatest[1] == 1.5 && 1 / all[0] == 1 / all[2]);
}

/* libc has every thread make this call, by a signal. */
static void test_credentials(void)
{
    CHECK(setgid(getgid()) == 0);
}

static int sum_ranks(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)state;
    return MPI_Allreduce(&rank, value, 1, MPI_INT, MPI_SUM, comm);
}

/* A callback may use the communicator that is being freed, whenever its attribute was set. */
static void test_callbacks(void)
{
    MPI_Comm original, copy;
    int key, sum = 0;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, sum_ranks, &key, NULL);
    MPI_Comm_dup(WORLD, &original);
    MPI_Comm_set_attr(original, key, &sum);
    MPI_Comm_dup(original, &copy);
    MPI_Comm_free(&copy);
    CHECK(sum-- == 1);
    MPI_Comm_free(&original);
    CHECK(sum == 1);
    MPI_Comm_free_keyval(&key);
}

static int receive_at_last(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Recv(in, LONG, MPI_INT, peer, 9, WORLD, MPI_STATUS_IGNORE);
    check_arrival(LONG);
    return MPI_SUCCESS;
}

/* The receive is posted from within MPI_Finalize, so this case must be the last. */
static void test_finalize(void)
{
    MPI_Request request;
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, receive_at_last, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Isend(out, LONG, MPI_INT, peer, 9, WORLD, &request);
    MPI_Request_free(&request);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"probe", test_probe},
                                             {"synchronous", test_synchronous},
                                             {"buffered", test_buffered},
                                             {"persistent", test_persistent},
                                             {"cancel-receive", test_cancel_receive},
                                             {"cancel-send", test_cancel_send},
                                             {"null-process", test_null_process},
                                             {"errors", test_errors},
                                             {"types", test_types},
                                             {"freed", test_freed},
                                             {"progress", test_progress},
                                             {"passive-target", test_passive_target},
                                             {"mixed-requests", test_mixed_requests},
                                             {"reals", test_reals},
                                             {"credentials", test_credentials},
                                             {"callbacks", test_callbacks},
                                             {"finalize", test_finalize},
                                             {NULL, NULL}};
    int provided;
    MPI_Init_thread(&argc, &argv, getenv("MULTIPLE") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &provided);
    MPI_Comm_rank(WORLD, &rank);
    peer = !rank;
    for (int i = 0; i < LONG; i++)
        out[i] = 2 * i + rank;
    run_cases(cases, argv);
    return MPI_Finalize();
}
