/* Each routine has a model, whose two ways are the library's own routine and the grid. Predictions
 * come from a small product that every rank times when the first large call comes, which also
 * settles who is in the grid. Times are in nanoseconds. */
#include "scalapack/price.h"

#include "itermap/collective.h"
#include "itermap/link.h"
#include "itermap/profile.h"
#include "scalapack/cyclic.h"
#include "shmdev/wait.h"

/* Below this a call takes little longer than the calibration. */
#define PRICE_LEAST_OPERATIONS 3e9

enum { PRICE_PROBE = 384 };

/* Weak, because the program need not name the BLAS that ScaLAPACK brings. */
void parcc_blas_dgemm(const char *, const char *, const int *, const int *, const int *,
                      const double *, const double *, const int *, const double *, const int *,
                      const double *, double *, const int *, size_t, size_t) __asm__("dgemm_")
    __attribute__((__weak__));

static struct {
    double alone, together; /* for each operation of dgemm: on rank 0, and on the grid */
    double moving;          /* to deal out or collect one element */
    struct parcc_model models[PARCC_DPOTRF + 1];

    /* The call being timed. */
    enum parcc_dense_routine routine;
    struct parcc_choice *choice; /* null if it is forced */
    double work;
    long began;
} price_self;

/* For each operation, in the better of two tries, the first of which also warms the BLAS up. */
static double price_time_dgemm(void)
{
    const int n = PRICE_PROBE;
    const double one = 1;
    double *a = parcc_alloc(2UL * PRICE_PROBE * PRICE_PROBE, sizeof(double), 1);
    double *c = a + (long)n * n;
    long best = 0, k;
    for (k = 0; k < 2; k++) {
        long time = -parcc_os_nanoseconds();
        parcc_blas_dgemm("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n, 1, 1);
        time += parcc_os_nanoseconds();
        best = k == 0 || time < best ? time : best;
    }
    parcc_release(a);
    return (double)best / (2.0 * n * n * n);
}

/* Equal shares wait for the slowest rank. Returns the speed, no more than rank 0's, that is best
 * to ask of all in the grid, and sets `*total` to theirs together. */
static double price_least_speed(const double *speeds, int ranks, double *total)
{
    double least = speeds[0];
    int i, j;
    for (*total = 0, i = 0; i < ranks; i++) {
        double sum = 0;
        for (j = 0; j < ranks; j++)
            sum += speeds[j] >= speeds[i] ? speeds[i] : 0;
        if (speeds[i] <= speeds[0] && sum > *total) {
            *total = sum;
            least = speeds[i];
        }
    }
    return least;
}

/* On every rank. One that has no core of its own stays out. Returns whether this one is in. */
static int price_enlist(void)
{
    int rank, size, count = 0, *chosen, enlisted;
    double own, least, total, *speeds;
    MPI_Request request;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    own = rank > 0 && parcc_wait_is_crowded() ? 0 : 1 / price_time_dgemm();
    speeds = parcc_alloc((unsigned long)size, sizeof *speeds, 0);
    chosen = parcc_alloc((unsigned long)size, sizeof *chosen, 0);
    MPI_Iallgather(&own, 1, MPI_DOUBLE, speeds, 1, MPI_DOUBLE, MPI_COMM_WORLD, &request);
    parcc_link_await(&request);
    least = price_least_speed(speeds, size, &total);
    price_self.together = 1 / total;
    for (rank = 0; rank < size; rank++)
        if (speeds[rank] >= least)
            chosen[count++] = rank;
    enlisted = parcc_cyclic_enlist(chosen, count);
    parcc_release(speeds);
    parcc_release(chosen);
    return enlisted;
}

/* The second scatter finds its pages and its connections ready. */
static void price_calibrate_ranks(const void *arguments)
{
    const struct parcc_dense_matrix *whole = arguments;
    struct parcc_cyclic part;
    if (!price_enlist())
        return;
    if (parcc_cyclic_allocate(&part, whole, PRICE_PROBE / 4, PARCC_DENSE_A)) {
        long began;
        parcc_cyclic_scatter(&part);
        began = parcc_os_nanoseconds();
        parcc_cyclic_scatter(&part);
        price_self.moving = (double)(parcc_os_nanoseconds() - began) / whole->rows / whole->columns;
    }
    parcc_cyclic_release();
}

static void price_calibrate(void)
{
    struct parcc_dense_matrix probe = {NULL, 2 * PRICE_PROBE, 2 * PRICE_PROBE, 2 * PRICE_PROBE, 0};
    probe.data = parcc_alloc(4UL * PRICE_PROBE * PRICE_PROBE, sizeof(double), 1);
    price_self.alone = price_time_dgemm();
    parcc_collective(price_calibrate_ranks, &probe, sizeof probe);
    parcc_release(probe.data);
}

/* The usual counts. The operand b of a routine that has none is empty. */
static double price_operations(const struct parcc_dense_call *call)
{
    double m = call->a.rows, n = call->a.columns, k = PARCC_MIN(m, n);
    double multiply = 2 * m * n * call->b.columns;
    double factor = 2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3;
    return call->routine == PARCC_DGEMM    ? multiply
           : call->routine == PARCC_DPOTRF ? factor / 2
                                           : factor + multiply;
}

/* Elements to deal out and to collect. */
static double price_traffic(const struct parcc_dense_call *call)
{
    const struct parcc_dense_matrix *wholes[] = {&call->a, &call->b, &call->c};
    double elements = 0;
    int k;
    for (k = 0; k < PARCC_DENSE_OPERANDS; k++)
        elements += (double)wholes[k]->rows * wholes[k]->columns *
                    (parcc_dense_reads(call, k) + parcc_dense_writes(call, k));
    return elements;
}

/* The grid falls short of its ranks' summed speeds, the more so as panels are factored serially.
 * Large matrices move at about half the speed of the probe, which fits in cache. */
static void price_plan(const struct parcc_dense_call *call, struct parcc_choice *choice)
{
    double efficiency = call->routine == PARCC_DGEMM ? 0.85 : 0.75, predicted[] = {0, -1};
    if (price_self.alone == 0)
        price_calibrate();
    predicted[0] = price_self.alone;
    if (parcc_cyclic_grid()->size > 1)
        predicted[1] = price_self.together / efficiency +
                       2 * price_self.moving * price_traffic(call) / price_self.work;
    parcc_choice_open(choice, predicted, PARCC_LENGTH(predicted));
}

PARCC_SHARED int parcc_price_is_small(const struct parcc_dense_call *call)
{
    return !parcc_collective_is_forced() &&
           (price_operations(call) < PRICE_LEAST_OPERATIONS || !parcc_blas_dgemm);
}

PARCC_SHARED int parcc_price_choose(const struct parcc_dense_call *call)
{
    struct parcc_choice *choice = NULL;
    price_self.routine = call->routine;
    price_self.work = price_operations(call);
    if (!parcc_collective_is_forced())
        choice = parcc_cost_choice(&price_self.models[call->routine], price_self.work);
    if (choice && !choice->open)
        price_plan(call, choice);
    price_self.choice = choice;
    price_self.began = parcc_os_nanoseconds();
    return !choice || choice->way > 0;
}

static void price_profile(long time)
{
    static const char *const names[] = {"dgemm", "dgesv", "dgetrf", "dpotrf"};
    struct parcc_profile_entry *entry = parcc_profile_entry(names[price_self.routine], 0);
    const struct parcc_choice *choice = price_self.choice;
    int spread = !choice || choice->way > 0;
    if (!entry)
        return;
    parcc_profile_decide(entry, spread ? PARCC_ON_CLUSTER : PARCC_DECLINED, price_self.work,
                         choice ? choice->cost * price_self.work : 0, NULL);
    parcc_profile_spend(entry, time, time);
    parcc_profile_count_ranks(entry, spread ? parcc_cyclic_grid()->size : 1);
}

PARCC_SHARED void parcc_price_report(void)
{
    long now = parcc_os_nanoseconds();
    price_profile(now - price_self.began);
    if (price_self.choice)
        parcc_choice_report(price_self.choice, price_self.began, now, price_self.work, 1);
}
