/* An ordinary MPI program: `stress SEED STEPS` runs a random mix of operations, the same on every
 * rank, and prints a digest of all that each rank received. Only results that MPI defines enter it,
 * so any two correct implementations print the same. */
#include "check.h"

#include <mpi.h>

enum { MAX_RANKS = 8, MAX_COUNT = 1 << 16, MESSAGES = 12, COMMS = 4, SPAN = 2 * MAX_COUNT };

static uint64_t common, private, digest; /* two generators, the first in step on all ranks */
static MPI_Datatype spaced;              /* an int, then a gap */
static MPI_Comm comm;
static int rank, size;
static int out[MESSAGES * SPAN], in[MESSAGES * SPAN];

static uint64_t hash(const int *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 1099511628211U + (unsigned)values[i];
    return sum;
}

static void note(const int *values, size_t count)
{
    digest = digest * 31 + hash(values, count);
}

static void note_status(const MPI_Status *status)
{
    int facts[] = {status->MPI_SOURCE, status->MPI_TAG, 0};
    MPI_Get_count(status, MPI_INT, &facts[2]);
    note(facts, 3);
}

static void prepare(int slot, size_t count)
{
    for (size_t i = 0, at = (size_t)slot * SPAN; i < 2 * count; i++) {
        out[at + i] = (int)draw(&private, 1000);
        in[at + i] = (int)draw(&private, 1000);
    }
}

static int any_count(void)
{
    return (int)draw_size(&common, 16);
}

/* Ranks choose differently, since only signatures need to match. */
static MPI_Datatype any_type(void)
{
    return draw(&private, 4) ? MPI_INT : spaced;
}

static void complete(int count, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status some[2 * MESSAGES];
    int indices[2 * MESSAGES], found = 0, flag = 0;
    switch (draw(&private, 4)) {
    case 0:
        MPI_Waitall(count, requests, statuses);
        break;
    case 1:
        while (!flag)
            MPI_Testall(count, requests, &flag, statuses);
        break;
    case 2:
        while (MPI_Waitany(count, requests, &found, some), found != MPI_UNDEFINED)
            statuses[found] = some[0];
        break;
    default:
        while (MPI_Waitsome(count, requests, &found, indices, some), found != MPI_UNDEFINED)
            for (int i = 0; i < found; i++)
                statuses[indices[i]] = some[i];
    }
}

/* Messages between random pairs. A receive of any tag gets the earliest message from its source, so
 * posting them in the order of sending keeps the matching determined. */
static void traffic(void)
{
    MPI_Request requests[2 * MESSAGES];
    MPI_Status statuses[2 * MESSAGES];
    int counts[MESSAGES], sources[MESSAGES], tags[MESSAGES], targets[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        counts[i] = any_count();
        sources[i] = (int)draw(&common, size);
        targets[i] = (int)draw(&common, size);
        tags[i] = (int)draw(&common, 3);
        requests[i] = requests[MESSAGES + i] = MPI_REQUEST_NULL;
        if (sources[i] == rank || targets[i] == rank)
            prepare(i, counts[i]);
    }
    bool receive_first = draw(&private, 2);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < MESSAGES; i++)
            if (pass != receive_first && targets[i] == rank)
                MPI_Irecv(&in[(size_t)i * SPAN], MAX_COUNT, any_type(), sources[i],
                          draw(&private, 2) ? tags[i] : MPI_ANY_TAG, comm, &requests[i]);
            else if (pass == receive_first && sources[i] == rank)
                (draw(&private, 4) ? MPI_Isend : MPI_Issend)(&out[(size_t)i * SPAN], counts[i],
                                                             any_type(), targets[i], tags[i], comm,
                                                             &requests[MESSAGES + i]);
    complete(2 * MESSAGES, requests, statuses);
    for (int i = 0; i < MESSAGES; i++)
        if (targets[i] == rank) {
            note_status(&statuses[i]);
            note(&in[(size_t)i * SPAN], 2 * (size_t)counts[i]);
        }
}

/* All send to one, which takes them as they come. Its digest does not depend on their order. */
static void funnel(void)
{
    static int tag = 100;
    int root = (int)draw(&common, size), count = any_count();
    tag++;
    prepare(0, count);
    if (rank != root)
        MPI_Send(out, (int)draw(&private, count + 1), MPI_INT, root, tag, comm);
    for (int i = 1; rank == root && i < size; i++) {
        MPI_Status status;
        MPI_Message message;
        if (i % 2) {
            MPI_Mprobe(MPI_ANY_SOURCE, tag, comm, &message, &status);
            MPI_Mrecv(in, count, MPI_INT, &message, &status);
        } else {
            MPI_Recv(in, count, MPI_INT, MPI_ANY_SOURCE, tag, comm, &status);
        }
        int received;
        MPI_Get_count(&status, MPI_INT, &received);
        digest += hash(in, received) * (status.MPI_SOURCE + 1);
    }
}

static void shift(void)
{
    MPI_Status status;
    int by = (int)draw(&common, size), count = any_count();
    int to = (rank + by) % size, from = (rank + size - by) % size;
    prepare(0, count);
    if (draw(&private, 2)) {
        MPI_Datatype type = any_type();
        MPI_Sendrecv(out, count, type, to, 7, in, count, any_type(), from, 7, comm, &status);
    } else {
        MPI_Sendrecv_replace(in, count, any_type(), to, 7, from, 7, comm, &status);
    }
    note_status(&status);
    note(in, 2 * (size_t)count);
}

static void broadcast(void)
{
    int root = (int)draw(&common, size), count = any_count() * (draw(&common, 4) ? 1 : MAX_RANKS);
    prepare(0, count);
    MPI_Bcast(in, count, any_type(), root, comm);
    note(in, 2 * (size_t)count);
}

static void reduce(void)
{
    const MPI_Op ops[] = {MPI_SUM,  MPI_MAX,  MPI_MIN, MPI_BXOR,
                          MPI_PROD, MPI_BAND, MPI_BOR, MPI_LOR};
    const MPI_Datatype types[] = {MPI_INT, MPI_UNSIGNED, MPI_LONG, MPI_UINT64_T, MPI_SHORT};
    MPI_Op op = ops[draw(&common, sizeof ops / sizeof *ops)];
    MPI_Datatype type = types[draw(&common, sizeof types / sizeof *types)];
    int root = (int)draw(&common, size), count = any_count() * (draw(&common, 4) ? 1 : MAX_RANKS);
    bool in_place = draw(&common, 2);
    prepare(0, count);
    if (draw(&common, 2))
        MPI_Allreduce(in_place ? MPI_IN_PLACE : out, in, count, type, op, comm);
    else if (rank == root) /* MPICH 4.0.2 can crash on MPI_IN_PLACE at other roots than 0. */
        MPI_Reduce(in_place && root == 0 ? MPI_IN_PLACE : out, in, count, type, op, root, comm);
    else
        MPI_Reduce(out, NULL, count, type, op, root, comm);
    note(in, 2 * (size_t)count);
}

static void blocks(void)
{
    int count = any_count();
    bool personal = draw(&common, 2), in_place = draw(&common, 2);
    MPI_Datatype type = any_type();
    prepare(0, (size_t)count * size);
    (personal ? MPI_Alltoall : MPI_Allgather)(in_place ? MPI_IN_PLACE : out, count, type, in, count,
                                              any_type(), comm);
    note(in, 2 * (size_t)count * size);
}

static void barrier(void)
{
    MPI_Barrier(comm);
}

int main(int argc, char **argv)
{
    static void (*const steps[])(void) = {traffic, traffic, funnel, shift,  broadcast,
                                          reduce,  reduce,  blocks, blocks, barrier};
    MPI_Comm comms[COMMS] = {MPI_COMM_WORLD};
    uint64_t digests[MAX_RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(argc == 3 && size <= MAX_RANKS);
    uint64_t seed = strtoul(argv[1], NULL, 10), world_rank = rank;
    private = seed * 100 + rank;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, (int)draw(&private, 100), &comms[2]);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 3 == 1, -rank, &comms[3]);
    for (long step = strtol(argv[2], NULL, 10); step > 0; step--) {
        common = seed * 1000003 + step;
        draw(&common, 2);
        comm = comms[draw(&common, COMMS)];
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        steps[draw(&common, sizeof steps / sizeof *steps)]();
    }
    MPI_Gather(&digest, 1, MPI_UINT64_T, digests, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; world_rank == 0 && i < size; i++)
        printf("%d %016lx\n", i, (unsigned long)digests[i]);
    MPI_Type_free(&spaced);
    return MPI_Finalize();
}
