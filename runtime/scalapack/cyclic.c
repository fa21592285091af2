/* Deals a matrix out from rank 0 and collects it again, one message for each rank. Packing takes
 * care of leading dimensions, row-major order and transposition alike. */
#include "scalapack/cyclic.h"

#include "embedding.h"

#include <limits.h>
#include <stdlib.h>

int parcc_blacs_handle(MPI_Comm comm) __asm__("Csys2blacs_handle");
void parcc_blacs_grid(int *context, const char *order, int rows,
                      int columns) __asm__("Cblacs_gridinit");

/* As square as can be, and wider than tall, since pivots are sought down a column of ranks. */
PARCC_SHARED const struct parcc_grid *parcc_cyclic_grid(void)
{
    static struct parcc_grid grid;
    int rows;
    if (grid.size)
        return &grid;
    MPI_Comm_dup(MPI_COMM_WORLD, &grid.comm);
    MPI_Comm_rank(grid.comm, &grid.rank);
    MPI_Comm_size(grid.comm, &grid.size);
    for (rows = 1; rows * rows <= grid.size; rows++)
        if (grid.size % rows == 0)
            grid.rows = rows;
    grid.columns = grid.size / grid.rows;
    grid.context = parcc_blacs_handle(grid.comm);
    parcc_blacs_grid(&grid.context, "Row", grid.rows, grid.columns);
    return &grid;
}

PARCC_SHARED long parcc_cyclic_index(long local, int block, int owner, int owners)
{
    return (local / block * owners + owner) * block + local % block;
}

static long parcc_cyclic_share(long length, int block, int owner, int owners)
{
    long round = (long)block * owners;
    long rest = length % round - (long)owner * block;
    return length / round * block + (rest < 0 ? 0 : rest < block ? rest : block);
}

struct parcc_cyclic_shape {
    long rows, columns;
};

static struct parcc_cyclic_shape parcc_cyclic_shape_of(const struct parcc_cyclic *part, int rank)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    struct parcc_cyclic_shape shape;
    shape.rows =
        parcc_cyclic_share(part->whole->rows, part->block, rank / grid->columns, grid->rows);
    shape.columns =
        parcc_cyclic_share(part->whole->columns, part->block, rank % grid->columns, grid->columns);
    return shape;
}

static long parcc_cyclic_count(const struct parcc_cyclic *part, int rank)
{
    struct parcc_cyclic_shape shape = parcc_cyclic_shape_of(part, rank);
    return shape.rows * shape.columns;
}

PARCC_SHARED int parcc_cyclic_allocate(struct parcc_cyclic *part,
                                       const struct parcc_dense_matrix *whole, int block)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    struct parcc_cyclic layout = {.whole = whole, .block = block};
    int rows = (int)parcc_cyclic_shape_of(&layout, grid->rank).rows;
    long count = parcc_cyclic_count(&layout, grid->rank); /* greatest on rank 0 */
    size_t bytes = (size_t)(count + 1) * sizeof(double);
    int mine, everyone;
    *part = (struct parcc_cyclic){
        .whole = whole,
        .block = block,
        .rows = rows,
        .descriptor = {1, grid->context, whole->rows, whole->columns, block, block, 0, 0,
                       rows ? rows : 1},
        .data = calloc(bytes, 1),
        .staging = grid->rank ? NULL : malloc(bytes),
    };
    mine = count <= INT_MAX && part->data && (grid->rank || part->staging);
    MPI_Allreduce(&mine, &everyone, 1, MPI_INT, MPI_LAND, grid->comm);
    return everyone;
}

PARCC_SHARED void parcc_cyclic_free(struct parcc_cyclic *part)
{
    free(part->data);
    free(part->staging);
}

/* Copies the part of `rank` out of the whole, or back, a block at a time for the cache's sake. */
static void parcc_cyclic_copy(const struct parcc_cyclic *part, int rank, double *packed, int back)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    const struct parcc_dense_matrix *whole = part->whole;
    struct parcc_cyclic_shape shape = parcc_cyclic_shape_of(part, rank);
    long down = whole->by_rows ? whole->leading : 1;
    long across = whole->by_rows ? 1 : whole->leading;
    long top, j, i;
    for (top = 0; top < shape.rows; top += part->block) {
        long height = shape.rows - top < part->block ? shape.rows - top : part->block;
        long row = parcc_cyclic_index(top, part->block, rank / grid->columns, grid->rows);
        for (j = 0; j < shape.columns; j++) {
            long column = parcc_cyclic_index(j, part->block, rank % grid->columns, grid->columns);
            double *home = whole->data + row * down + column * across;
            double *away = packed + j * shape.rows + top;
            if (back)
                for (i = 0; i < height; i++)
                    home[i * down] = away[i];
            else
                for (i = 0; i < height; i++)
                    away[i] = home[i * down];
        }
    }
}

PARCC_SHARED void parcc_cyclic_scatter(struct parcc_cyclic *part)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    int rank = grid->rank;
    if (rank) {
        MPI_Recv(part->data, (int)parcc_cyclic_count(part, rank), MPI_DOUBLE, 0, 0, grid->comm,
                 MPI_STATUS_IGNORE);
        return;
    }
    for (rank = 1; rank < grid->size; rank++) {
        parcc_cyclic_copy(part, rank, part->staging, 0);
        MPI_Send(part->staging, (int)parcc_cyclic_count(part, rank), MPI_DOUBLE, rank, 0,
                 grid->comm);
    }
    parcc_cyclic_copy(part, 0, part->data, 0);
}

PARCC_SHARED void parcc_cyclic_gather(struct parcc_cyclic *part)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    int rank = grid->rank;
    if (rank) {
        MPI_Send(part->data, (int)parcc_cyclic_count(part, rank), MPI_DOUBLE, 0, 0, grid->comm);
        return;
    }
    parcc_cyclic_copy(part, 0, part->data, 1);
    for (rank = 1; rank < grid->size; rank++) {
        MPI_Recv(part->staging, (int)parcc_cyclic_count(part, rank), MPI_DOUBLE, rank, 0,
                 grid->comm, MPI_STATUS_IGNORE);
        parcc_cyclic_copy(part, rank, part->staging, 1);
    }
}
