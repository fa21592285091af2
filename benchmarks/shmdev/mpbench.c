/* The six items of MPBench from 512 B to 1 MiB, and latency at 8 B, on two ranks. Prints one line
 * for each: item, bytes, and microseconds for one operation, the median of several batches.
 *
 * Every operation carries a new number at both ends of its payload, which the receiver checks;
 * after each batch it checks the whole payload. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 1 << 20, BATCHES = 7 };

static int rank;
static double *out, *in; /* room for two blocks each */

static void require(int condition)
{
    if (!condition) {
        fprintf(stderr, "mpbench: wrong payload\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* Each item runs one operation on `count` doubles, and returns the block that this rank received,
 * or null. */

static const double *bandwidth(int count)
{
    if (rank == 0)
        MPI_Send(out, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(in, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return rank == 0 ? NULL : in;
}

static const double *bidirectional(int count)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, count, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, count, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    return in;
}

static const double *round_trip(int count)
{
    if (rank == 0)
        MPI_Send(out, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(in, count, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(out, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    return in;
}

static const double *alltoall(int count)
{
    MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
    return rank == 0 ? in + count : in;
}

static const double *broadcast(int count)
{
    MPI_Bcast(rank == 0 ? out : in, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return rank == 0 ? NULL : in;
}

static const double *reduce(int count)
{
    MPI_Reduce(out, in, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    return rank == 0 ? in : NULL;
}

static const double *allreduce(int count)
{
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return in;
}

struct item {
    const char *name;
    const double *(*run)(int count);
    int sums, legs; /* whether it adds the ranks' payloads, and the operations in one run */
};

/* Rank r sends (r + 1) times the plain value. */
static double factor_received(const struct item *item)
{
    return item->sums ? 3 : rank == 0 ? 2 : 1;
}

static double time_batch(const struct item *item, int count, int repeats)
{
    static double stamp;
    const double *got = NULL;
    double factor = factor_received(item);
    for (int i = 0; i < 2 * count; i++) {
        out[i] = (rank + 1) * (i % count);
        in[i] = -1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    for (int i = 0; i < repeats; i++) {
        out[0] = out[count - 1] = out[count] = out[2 * count - 1] = (rank + 1) * ++stamp;
        if ((got = item->run(count)))
            require(got[0] == factor * stamp && got[count - 1] == factor * stamp);
    }
    double elapsed = MPI_Wtime() - began, slowest;
    for (int i = 1; got && i < count - 1; i++)
        require(got[i] == factor * i);
    MPI_Allreduce(&elapsed, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest / repeats / item->legs;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const struct item *item, int bytes, int effort)
{
    double times[BATCHES];
    int count = bytes / (int)sizeof(double), repeats = 1 + effort * (LARGEST / (bytes + 4096) + 1);
    time_batch(item, count, repeats);
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_batch(item, count, repeats);
    qsort(times, BATCHES, sizeof *times, ascending);
    if (rank == 0)
        printf("%s %d %.4f\n", item->name, bytes, 1e6 * times[BATCHES / 2]);
}

/* The argument scales the number of operations in a batch. */
int main(int argc, char **argv)
{
    static const struct item latency = {"latency", round_trip, 0, 2};
    static const struct item items[] = {
        {"bandwidth", bandwidth, 0, 1}, {"bidirectional", bidirectional, 0, 1},
        {"all-to-all", alltoall, 0, 1}, {"broadcast", broadcast, 0, 1},
        {"reduce", reduce, 1, 1},       {"all-reduce", allreduce, 1, 1}};
    int effort = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 8, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    out = aligned_alloc(4096, 2 * (size_t)LARGEST);
    in = aligned_alloc(4096, 2 * (size_t)LARGEST);
    if (size != 2 || !out || !in) {
        fprintf(stderr, "mpbench: needs two ranks and 4 MiB\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    measure(&latency, 8, effort);
    for (size_t i = 0; i < sizeof items / sizeof *items; i++)
        for (int bytes = 512; bytes <= LARGEST; bytes *= 2)
            measure(&items[i], bytes, effort);
    return MPI_Finalize();
}
