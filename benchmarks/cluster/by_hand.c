// The stencil and n-body of kernels.c, written by hand in MPI. Each needs a row or a body for every
// rank.
#include "harness.h"

#include <math.h>
#include <mpi.h>

enum { MOST_RANKS = 1024 };

// Who has which items, counted in doubles.
typedef struct Blocks {
    int counts[MOST_RANKS], starts[MOST_RANKS];
} Blocks;

static int rank, ranks;

static Blocks deal(long items, long width, long margin)
{
    Blocks blocks;
    for (int i = 0; i < ranks; i++) {
        long first = items * i / ranks, end = items * (i + 1) / ranks;
        blocks.starts[i] = (int)((first + margin) * width);
        blocks.counts[i] = (int)((end - first) * width);
    }
    return blocks;
}

static void relax(long n, long first, long end, const double *restrict u, double *restrict v)
{
    for (long i = first; i < end; i++)
        for (long j = 1; j < n - 1; j++)
            v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                   u[i * n + j + 1]);
}

// The first and last rows of the whole grid never change, so they go once.
static double *scatter_grid(int n, const double *whole, const Blocks *blocks)
{
    int own = blocks->counts[rank];
    double *grid = malloc((own + 2L * n) * sizeof *grid);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Scatterv(whole, blocks->counts, blocks->starts, MPI_DOUBLE, grid + n, own, MPI_DOUBLE, 0,
                 MPI_COMM_WORLD);
    if (rank == 0) {
        memcpy(grid, whole, n * sizeof *grid);
        MPI_Isend(whole + (n - 1L) * n, n, MPI_DOUBLE, ranks - 1, 0, MPI_COMM_WORLD, &request);
    }
    if (rank == ranks - 1)
        MPI_Recv(grid + n + own, n, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    return grid;
}

// Halos travel while the interior is computed.
static void stencil(int n, int steps, double *grids)
{
    Blocks blocks = deal(n - 2, n, 1);
    long rows = blocks.counts[rank] / n, square = rank ? 0 : (long)n * n;
    int above = rank ? rank - 1 : MPI_PROC_NULL,
        below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    double *grid[] = {scatter_grid(n, grids, &blocks), scatter_grid(n, grids + square, &blocks)};
    for (int t = 0; t < steps; t++) {
        double *u = grid[t % 2], *v = grid[1 - t % 2];
        MPI_Request requests[4];
        MPI_Status statuses[4];
        MPI_Irecv(u, n, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(u + (rows + 1) * n, n, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(u + n, n, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(u + rows * n, n, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
        relax(n, 2, rows, u, v);
        MPI_Waitall(4, requests, statuses);
        relax(n, 1, 2, u, v);
        relax(n, rows, rows + 1, u, v);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Gatherv(grid[i] + n, blocks.counts[rank], MPI_DOUBLE, grids + i * square, blocks.counts,
                    blocks.starts, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        free(grid[i]);
    }
}

static void accelerate(int n, const double *x, const double *own, double *v)
{
    double ax = 0, ay = 0, az = 0;
    for (long j = 0; j < n; j++) {
        double dx = x[3 * j] - own[0], dy = x[3 * j + 1] - own[1], dz = x[3 * j + 2] - own[2];
        double square = dx * dx + dy * dy + dz * dz + 1e-4;
        double pull = 1 / (square * sqrt(square));
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
    }
    v[0] += 1e-6 * ax;
    v[1] += 1e-6 * ay;
    v[2] += 1e-6 * az;
}

static void nbody(int n, int steps, double *bodies)
{
    Blocks blocks = deal(n, 3, 0);
    int count = blocks.counts[rank];
    double *x = rank ? malloc(3L * n * sizeof *x) : bodies, *all_v = x + 3L * n;
    double *own = x + blocks.starts[rank], *v = malloc(count * sizeof *v);
    MPI_Bcast(x, 3 * n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Scatterv(all_v, blocks.counts, blocks.starts, MPI_DOUBLE, v, count, MPI_DOUBLE, 0,
                 MPI_COMM_WORLD);
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < count; i += 3)
            accelerate(n, x, own + i, v + i);
        for (int i = 0; i < count; i++)
            own[i] += 1e-3 * v[i];
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, x, blocks.counts, blocks.starts, MPI_DOUBLE,
                       MPI_COMM_WORLD);
    }
    MPI_Gatherv(v, count, MPI_DOUBLE, all_v, blocks.counts, blocks.starts, MPI_DOUBLE, 0,
                MPI_COMM_WORLD);
    free(v);
    if (rank)
        free(x);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Case run = read_case(argc, argv);
    int on_grid = is_kernel(&run, "stencil");
    double unused,
        *data = rank ? &unused : begin(&run, on_grid ? 2L * run.n * run.n : 6L * run.n, 1);
    (on_grid ? stencil : nbody)(run.n, run.steps, data);
    if (rank == 0)
        finish(&run);
    MPI_Finalize();
    return 0;
}
