/* Decides whether a call is worth spreading, and if so deals its matrices out, calls ScaLAPACK, and
 * collects the results. The program's memory is written only once the call has succeeded. */
#include "scalapack/dense.h"

#include "itermap/collective.h"
#include "itermap/support.h"
#include "scalapack/cyclic.h"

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
/* Weak, because the program need not name the BLAS that ScaLAPACK brings. */
void parcc_blas_dgemm(const char *, const char *, const int *, const int *, const int *,
                      const double *, const double *, const int *, const double *, const int *,
                      const double *, double *, const int *, size_t, size_t) __asm__("dgemm_")
    __attribute__((__weak__));

PARCC_SHARED const int parcc_needs_mpi = 1;

/* Running a call, on every rank. */

enum { PARCC_DENSE_A, PARCC_DENSE_B, PARCC_DENSE_C, PARCC_DENSE_OPERANDS };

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
    const struct parcc_grid *grid = parcc_cyclic_grid();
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

static int parcc_dense_reads(const struct parcc_dense_call *call, int operand)
{
    return operand != PARCC_DENSE_C || call->beta != 0;
}

static int parcc_dense_writes(const struct parcc_dense_call *call, int operand)
{
    return (operand == PARCC_DENSE_C) == (call->routine == PARCC_DGEMM);
}

static void parcc_dense_serve(const void *arguments)
{
    const struct parcc_dense_call *call = arguments;
    const struct parcc_dense_matrix *wholes[] = {&call->a, &call->b, &call->c};
    struct parcc_cyclic parts[PARCC_DENSE_OPERANDS];
    int block = parcc_dense_block(call);
    /* This rank's pivots, with the spare block that ScaLAPACK asks for, and then everyone's. */
    size_t own = (size_t)call->a.rows + (size_t)block;
    int *pivots = parcc_alloc(2 * own, sizeof(int), 1);
    int ok = 1, k;
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        ok &= parcc_cyclic_allocate(&parts[k], wholes[k], block);
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        if (ok && parcc_dense_reads(call, k))
            parcc_cyclic_scatter(&parts[k]);
    ok = ok && parcc_dense_compute(call, parts, pivots);
    if (ok && call->pivots)
        parcc_dense_gather_pivots(call, &parts[PARCC_DENSE_A], pivots, pivots + own);
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++) {
        if (ok && parcc_dense_writes(call, k))
            parcc_cyclic_gather(&parts[k]);
        parcc_cyclic_free(&parts[k]);
    }
    parcc_release(pivots);
    parcc_dense_succeeded = ok;
}

/* The cost model, on rank 0. */

/* Measured once, when the first large call comes. */
static struct {
    double alone, together; /* seconds for each operation of dgemm: on rank 0, and on all at once */
    double moving;          /* seconds to deal out or collect one element */
} parcc_dense_costs;

enum { PARCC_DENSE_PROBE = 384 };

/* The better of two tries, the first of which also warms the BLAS up. */
static double parcc_dense_time_dgemm(void)
{
    const int n = PARCC_DENSE_PROBE;
    const double one = 1;
    double *a = parcc_alloc(2UL * PARCC_DENSE_PROBE * PARCC_DENSE_PROBE, sizeof(double), 1);
    double *c = a + (long)n * n;
    double best = 0;
    int k;
    for (k = 0; k < 2; k++) {
        double seconds = -parcc_os_now();
        parcc_blas_dgemm("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n, 1, 1);
        seconds += parcc_os_now();
        best = k == 0 || seconds < best ? seconds : best;
    }
    parcc_release(a);
    return best / (2.0 * n * n * n);
}

/* Equal shares wait for the slowest rank, whether it is slow or shares its core. */
static void parcc_dense_calibrate(const void *arguments)
{
    const struct parcc_grid *grid = parcc_cyclic_grid();
    const struct parcc_dense_matrix *whole = arguments;
    struct parcc_cyclic part;
    int ok = parcc_cyclic_allocate(&part, whole, PARCC_DENSE_PROBE / 4);
    double own = parcc_dense_time_dgemm(), start;
    MPI_Allreduce(&own, &parcc_dense_costs.together, 1, MPI_DOUBLE, MPI_MAX, grid->comm);
    parcc_dense_costs.together /= grid->size;
    start = parcc_os_now();
    if (ok)
        parcc_cyclic_scatter(&part);
    parcc_dense_costs.moving = (parcc_os_now() - start) / whole->rows / whole->columns;
    parcc_cyclic_free(&part);
}

static double parcc_dense_operations(const struct parcc_dense_call *call)
{
    double m = call->a.rows, n = call->a.columns, k = PARCC_MIN(m, n);
    double multiply = 2 * m * n * call->b.columns;
    double factor = 2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3;
    return call->routine == PARCC_DGEMM    ? multiply
           : call->routine == PARCC_DPOTRF ? factor / 2
                                           : factor + multiply;
}

static double parcc_dense_traffic(const struct parcc_dense_call *call)
{
    const struct parcc_dense_matrix *wholes[] = {&call->a, &call->b, &call->c};
    double elements = 0;
    int k;
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        elements += (double)wholes[k]->rows * wholes[k]->columns *
                    (parcc_dense_reads(call, k) + parcc_dense_writes(call, k));
    return elements;
}

static int parcc_dense_pays(const struct parcc_dense_call *call)
{
    /* Below this a call takes little longer than the calibration. */
    const double least_operations = 4e9;
    /* ScaLAPACK's speed as a share of its ranks' summed speeds: panels are factored serially. */
    const double efficiency = call->routine == PARCC_DGEMM ? 0.85 : 0.7;
    double operations = parcc_dense_operations(call);
    if (operations < least_operations || !parcc_blas_dgemm)
        return 0;
    if (parcc_dense_costs.alone == 0) {
        struct parcc_dense_matrix probe = {NULL, 2 * PARCC_DENSE_PROBE, 2 * PARCC_DENSE_PROBE,
                                           2 * PARCC_DENSE_PROBE, 0};
        probe.data = parcc_alloc((unsigned long)probe.rows * (unsigned long)probe.columns,
                                 sizeof(double), 1);
        parcc_dense_costs.alone = parcc_dense_time_dgemm();
        parcc_collective(parcc_dense_calibrate, &probe, sizeof probe);
        parcc_release(probe.data);
    }
    return operations * parcc_dense_costs.together / efficiency +
               parcc_dense_traffic(call) * parcc_dense_costs.moving <
           operations * parcc_dense_costs.alone;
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

PARCC_SHARED int parcc_dense_offload(const struct parcc_dense_call *call)
{
    int saved = errno;
    int multiplies = call->routine == PARCC_DGEMM;
    int ok = parcc_collective_ranks() > 1 && parcc_dense_is_proper(&call->a) &&
             (!multiplies || (call->alpha != 0 && parcc_dense_is_proper(&call->c))) &&
             ((!multiplies && call->routine != PARCC_DGESV) || parcc_dense_is_proper(&call->b)) &&
             (parcc_collective_is_forced() || parcc_dense_pays(call)) &&
             (multiplies || !(parcc_dense_has_nan(&call->a) || parcc_dense_has_nan(&call->b)));
    if (ok)
        parcc_collective(parcc_dense_serve, call, sizeof *call);
    errno = saved;
    return ok && parcc_dense_succeeded;
}
