/* Deals a call's matrices out, calls ScaLAPACK, and collects the results. The program's memory is
 * written only once the call has succeeded. */
#include "scalapack/dense.h"

#include "itermap/collective.h"
#include "itermap/support.h"
#include "scalapack/cyclic.h"
#include "scalapack/price.h"

/* A distributed operand is its data, the row and column where it starts, and its descriptor. */
#define PARCC_OPERAND double *, const int *, const int *, const int *
#define PARCC_WHOLE(part) (part).data, &parcc_dense_one, &parcc_dense_one, (part).descriptor
static const int parcc_dense_one = 1;

void parcc_pdgemm(const char *, const char *, const int *, const int *, const int *, const double *,
                  PARCC_OPERAND, PARCC_OPERAND, const double *, PARCC_OPERAND) __asm__("pdgemm_");
void parcc_pdgesv(const int *, const int *, PARCC_OPERAND, int *, PARCC_OPERAND,
                  int *) __asm__("pdgesv_");
void parcc_pdgetrf(const int *, const int *, PARCC_OPERAND, int *, int *) __asm__("pdgetrf_");
void parcc_pdpotrf(const char *, const int *, PARCC_OPERAND, int *, size_t) __asm__("pdpotrf_");

PARCC_SHARED const int parcc_needs_mpi = 1;

static int parcc_dense_succeeded;

/* Large enough for the BLAS to run near its peak, and small enough to give each rank several. */
static int parcc_dense_block(const struct parcc_dense_call *call)
{
    int shortest = PARCC_MIN(call->a.rows, call->a.columns);
    int block = call->routine == PARCC_DGEMM ? 256 : 128;
    while (block > 8 && 4L * block * parcc_cyclic_grid()->columns > shortest)
        block /= 2;
    return block;
}

/* Each rank has the pivots of its own rows. */
static void parcc_dense_gather_pivots(const struct parcc_dense_call *call,
                                      const struct parcc_cyclic *a, const int *own, int *spread)
{
    const struct parcc_cyclic_grid *grid = parcc_cyclic_grid();
    int count = PARCC_MIN(call->a.rows, call->a.columns);
    int i;
    for (i = 0; i < a->rows && grid->rank % grid->columns == 0; i++)
        spread[parcc_cyclic_index(i, a->block, grid->rank / grid->columns, grid->rows)] = own[i];
    MPI_Reduce(spread, call->pivots, count, MPI_INT, MPI_MAX, 0, grid->comm);
}

/* Returns whether `info` was 0 on every rank. */
static int parcc_dense_compute(const struct parcc_dense_call *call, struct parcc_cyclic *parts,
                               int *pivots)
{
    const int *m = &call->a.rows, *n = &call->a.columns, *width = &call->b.columns;
    int info = 0, failed;
    switch (call->routine) {
    case PARCC_DGEMM:
        parcc_pdgemm("N", "N", m, width, n, &call->alpha, PARCC_WHOLE(parts[PARCC_DENSE_A]),
                     PARCC_WHOLE(parts[PARCC_DENSE_B]), &call->beta,
                     PARCC_WHOLE(parts[PARCC_DENSE_C]));
        break;
    case PARCC_DGESV:
        parcc_pdgesv(n, width, PARCC_WHOLE(parts[PARCC_DENSE_A]), pivots,
                     PARCC_WHOLE(parts[PARCC_DENSE_B]), &info);
        break;
    case PARCC_DGETRF:
        parcc_pdgetrf(m, n, PARCC_WHOLE(parts[PARCC_DENSE_A]), pivots, &info);
        break;
    case PARCC_DPOTRF:
        parcc_pdpotrf(&call->triangle, n, PARCC_WHOLE(parts[PARCC_DENSE_A]), &info, 1);
        break;
    }
    MPI_Allreduce(&info, &failed, 1, MPI_INT, MPI_LOR, parcc_cyclic_grid()->comm);
    return !failed;
}

static void parcc_dense_run(const struct parcc_dense_call *call)
{
    const struct parcc_dense_matrix *wholes[] = {&call->a, &call->b, &call->c};
    struct parcc_cyclic parts[PARCC_DENSE_OPERANDS];
    int block = parcc_dense_block(call);
    /* This rank's pivots, with the spare block that ScaLAPACK asks for, and then everyone's. */
    size_t own = (size_t)call->a.rows + (size_t)block;
    int *pivots = parcc_alloc(2 * own, sizeof(int), 1);
    int ok = 1, k;
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        ok &= parcc_cyclic_allocate(&parts[k], wholes[k], block, k);
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        if (ok && parcc_dense_reads(call, k))
            parcc_cyclic_scatter(&parts[k]);
    ok = ok && parcc_dense_compute(call, parts, pivots);
    if (ok && call->pivots)
        parcc_dense_gather_pivots(call, &parts[PARCC_DENSE_A], pivots, pivots + own);
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        if (ok && parcc_dense_writes(call, k))
            parcc_cyclic_gather(&parts[k]);
    parcc_cyclic_release();
    parcc_release(pivots);
    parcc_dense_succeeded = ok;
}

/* A forced call finds no grid yet, and takes all ranks. */
static void parcc_dense_serve(const void *call)
{
    if (parcc_cyclic_enlist(NULL, 0))
        parcc_dense_run(call);
}

static int parcc_dense_is_proper(const struct parcc_dense_matrix *matrix)
{
    return matrix->rows > 0 && matrix->columns > 0 &&
           matrix->leading >= (matrix->by_rows ? matrix->columns : matrix->rows);
}

/* LAPACKE reports a NaN as a bad argument, and ScaLAPACK's ranks may disagree about its pivot. */
static int parcc_dense_has_nan(const struct parcc_dense_matrix *matrix)
{
    long lines = matrix->by_rows ? matrix->rows : matrix->columns;
    long length = matrix->by_rows ? matrix->columns : matrix->rows;
    long j, i;
    int found = 0;
    for (j = 0; j < lines; j++)
        for (i = 0; i < length; i++)
            found |= __builtin_isnan(matrix->data[j * matrix->leading + i]);
    return found;
}

static int parcc_dense_is_fit(const struct parcc_dense_call *call)
{
    int multiplies = call->routine == PARCC_DGEMM;
    return parcc_dense_is_proper(&call->a) &&
           (!multiplies || (call->alpha != 0 && parcc_dense_is_proper(&call->c))) &&
           ((!multiplies && call->routine != PARCC_DGESV) || parcc_dense_is_proper(&call->b));
}

static enum parcc_dense_fate parcc_dense_try(const struct parcc_dense_call *call)
{
    if (!parcc_price_choose(call))
        return PARCC_DENSE_TIMED;
    if (call->routine != PARCC_DGEMM &&
        (parcc_dense_has_nan(&call->a) || parcc_dense_has_nan(&call->b)))
        return PARCC_DENSE_LEFT;
    parcc_collective(parcc_dense_serve, call, sizeof *call);
    return parcc_dense_succeeded ? PARCC_DENSE_DONE : PARCC_DENSE_LEFT;
}

PARCC_SHARED enum parcc_dense_fate parcc_dense_offload(const struct parcc_dense_call *call)
{
    enum parcc_dense_fate fate;
    int saved;
    if (parcc_price_is_small(call) || !parcc_dense_is_fit(call) || parcc_collective_ranks() == 1)
        return PARCC_DENSE_LEFT;
    saved = errno;
    fate = parcc_dense_try(call);
    errno = saved;
    return fate;
}

PARCC_SHARED void parcc_dense_end(enum parcc_dense_fate fate)
{
    if (fate != PARCC_DENSE_LEFT)
        parcc_price_report();
}
