/* Deals a matrix out from rank 0 and collects it again, a panel at a time. Packing takes
 * care of leading dimensions, row-major order and transposition alike. */
#include "scalapack/cyclic.h"

#include "itermap/support.h"
#include "shmdev/load.h"

#include <limits.h>

enum { PARCC_MADV_FREE = 8, PARCC_MADV_HUGEPAGE = 14 };

int parcc_blacs_handle(MPI_Comm comm) __asm__("Csys2blacs_handle");
void parcc_blacs_grid(int *context, const char *order, int rows,
                      int columns) __asm__("Cblacs_gridinit");

static struct parcc_cyclic_grid parcc_cyclic_ranks;

/* As square as can be, and wider than tall, since pivots are sought down a column of ranks. */
static void parcc_cyclic_arrange(struct parcc_cyclic_grid *grid)
{
    int rows;
    MPI_Comm_rank(grid->comm, &grid->rank);
    MPI_Comm_size(grid->comm, &grid->size);
    for (rows = 1; rows * rows <= grid->size; rows++)
        if (grid->size % rows == 0)
            grid->rows = rows;
    grid->columns = grid->size / grid->rows;
    grid->context = parcc_blacs_handle(grid->comm);
    parcc_blacs_grid(&grid->context, "Row", grid->rows, grid->columns);
}

/* Those left out take no part, since MPI's waits would spin on the others' cores. */
static void parcc_cyclic_convene(struct parcc_cyclic_grid *grid, const int *ranks, int count)
{
    MPI_Group all, chosen;
    int place;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    chosen = all;
    if (ranks)
        MPI_Group_incl(all, count, ranks, &chosen);
    MPI_Group_rank(chosen, &place);
    if (place != MPI_UNDEFINED) {
        MPI_Comm_create_group(MPI_COMM_WORLD, chosen, 0, &grid->comm);
        parcc_cyclic_arrange(grid);
    }
    if (ranks)
        MPI_Group_free(&chosen);
    MPI_Group_free(&all);
}

PARCC_SHARED int parcc_cyclic_enlist(const int *ranks, int count)
{
    static int asked;
    if (!asked)
        parcc_cyclic_convene(&parcc_cyclic_ranks, ranks, count);
    asked = 1;
    return parcc_cyclic_ranks.size > 0;
}

PARCC_SHARED const struct parcc_cyclic_grid *parcc_cyclic_grid(void)
{
    return &parcc_cyclic_ranks;
}

PARCC_SHARED long parcc_cyclic_index(long local, int block, int owner, int owners)
{
    return (local / block * owners + owner) * block + local % block;
}

static long parcc_cyclic_share(long length, int block, int owner, int owners)
{
    long round = (long)block * owners;
    long rest = length % round - (long)owner * block;
    return length / round * block + PARCC_MIN(PARCC_MAX(rest, 0), block);
}

struct parcc_cyclic_shape {
    long rows, columns;
};

static struct parcc_cyclic_shape parcc_cyclic_shape_of(const struct parcc_cyclic *part, int rank)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    struct parcc_cyclic_shape shape;
    shape.rows =
        parcc_cyclic_share(part->whole->rows, part->block, rank / grid->columns, grid->rows);
    shape.columns =
        parcc_cyclic_share(part->whole->columns, part->block, rank % grid->columns, grid->columns);
    return shape;
}

static struct parcc_cyclic_store {
    double *data;
    size_t bytes;
} parcc_cyclic_stores[PARCC_DENSE_OPERANDS];

static double *parcc_cyclic_reserve(struct parcc_cyclic_store *store, size_t bytes)
{
    if (bytes <= store->bytes)
        return store->data;
    parcc_os_deregister((uintptr_t)store->data, store->bytes);
    if (store->data)
        parcc_os_unmap((uintptr_t)store->data, store->bytes);
    store->data = (long)bytes <= parcc_load_spare_memory() / PARCC_DENSE_OPERANDS
                      ? parcc_os_map(0, bytes, -1, 0)
                      : NULL;
    store->bytes = store->data ? bytes : 0;
    PARCC_SYSCALL(SYS_madvise, store->data, store->bytes, PARCC_MADV_HUGEPAGE);
    return store->data;
}

PARCC_SHARED void parcc_cyclic_release(void)
{
    int k;
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        PARCC_SYSCALL(SYS_madvise, parcc_cyclic_stores[k].data, parcc_cyclic_stores[k].bytes,
                      PARCC_MADV_FREE);
}

PARCC_SHARED int parcc_cyclic_allocate(struct parcc_cyclic *part,
                                       const struct parcc_dense_matrix *whole, int block,
                                       int operand)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    struct parcc_cyclic layout = {.whole = whole, .block = block};
    struct parcc_cyclic_shape shape = parcc_cyclic_shape_of(&layout, grid->rank);
    int rows = (int)shape.rows, mine, everyone;
    long count = shape.rows * shape.columns;
    /* No rank has more rows than rank 0, so its spare panel can hold anyone's. */
    size_t bytes = (size_t)(count + shape.rows * block + 1) * sizeof(double);
    *part = (struct parcc_cyclic){
        .whole = whole,
        .block = block,
        .rows = rows,
        .descriptor = {1, grid->context, whole->rows, whole->columns, block, block, 0, 0,
                       rows ? rows : 1},
        .data = parcc_cyclic_reserve(&parcc_cyclic_stores[operand], bytes),
    };
    part->spare = part->data ? part->data + count : NULL;
    mine = part->data && count <= INT_MAX;
    MPI_Allreduce(&mine, &everyone, 1, MPI_INT, MPI_LAND, grid->comm);
    return everyone;
}

/* One block's width of a rank's part, from its column `left`. */
struct parcc_cyclic_panel {
    int rank;
    long left, rows, columns;
};

/* Copies a panel out of the whole, or back, a block at a time for the cache's sake. */
static void parcc_cyclic_copy(const struct parcc_cyclic *part, struct parcc_cyclic_panel panel,
                              double *packed, int back)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    const struct parcc_dense_matrix *whole = part->whole;
    long down = whole->by_rows ? whole->leading : 1;
    long across = whole->by_rows ? 1 : whole->leading;
    long column =
        parcc_cyclic_index(panel.left, part->block, panel.rank % grid->columns, grid->columns);
    long top, j, i;
    for (top = 0; top < panel.rows; top += part->block) {
        long height = PARCC_MIN(panel.rows - top, part->block);
        long row = parcc_cyclic_index(top, part->block, panel.rank / grid->columns, grid->rows);
        for (j = 0; j < panel.columns; j++) {
            double *home = whole->data + row * down + (column + j) * across;
            double *away = packed + j * panel.rows + top;
            if (down == 1)
                memcpy(back ? home : away, back ? away : home, (size_t)height * sizeof *home);
            else
                for (i = 0; i < height; i++)
                    *(back ? &home[i * down] : &away[i]) = back ? away[i] : home[i * down];
        }
    }
}

static void parcc_cyclic_move_panel(const struct parcc_cyclic *part,
                                    struct parcc_cyclic_panel panel, int back)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    int at_home = grid->rank == 0, count = (int)(panel.rows * panel.columns);
    int peer = at_home ? panel.rank : 0;
    double *packed = panel.rank == grid->rank ? part->data + panel.left * panel.rows : part->spare;
    if (at_home && !back)
        parcc_cyclic_copy(part, panel, packed, 0);
    if (panel.rank && at_home == back)
        MPI_Recv(packed, count, MPI_DOUBLE, peer, 0, grid->comm, MPI_STATUS_IGNORE);
    else if (panel.rank)
        MPI_Send(packed, count, MPI_DOUBLE, peer, 0, grid->comm);
    if (at_home && back)
        parcc_cyclic_copy(part, panel, packed, 1);
}

static void parcc_cyclic_move(const struct parcc_cyclic *part, int back)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    long widest = parcc_cyclic_shape_of(part, 0).columns, left;
    int rank;
    for (left = 0; left < widest; left += part->block)
        for (rank = grid->size - 1; rank >= 0; rank--) {
            struct parcc_cyclic_shape shape = parcc_cyclic_shape_of(part, rank);
            struct parcc_cyclic_panel panel = {rank, left, shape.rows,
                                               PARCC_MIN(shape.columns - left, part->block)};
            if (panel.columns > 0 && (grid->rank == 0 || grid->rank == rank))
                parcc_cyclic_move_panel(part, panel, back);
        }
}

PARCC_SHARED void parcc_cyclic_scatter(const struct parcc_cyclic *part)
{
    parcc_cyclic_move(part, 0);
}

PARCC_SHARED void parcc_cyclic_gather(const struct parcc_cyclic *part)
{
    parcc_cyclic_move(part, 1);
}
