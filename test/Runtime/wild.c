// A read that would crash the sequential program crashes the job, on whichever rank it falls.
// RUN: %differential %s --ranks 2 --args 'all 0' --keep %t
// RUN: ulimit -c 0
// RUN: for how in static heap mapped row hoisted rare; do \
// RUN:   not --crash %t/sequential $how 200000000 || exit 1; \
// RUN:   for transport in auto mpi; do \
// RUN:     { PARCC_FORCE=1 PARCC_TRANSPORT=$transport %mpiexec -n 2 %t/out $how 200000000; \
// RUN:       test $? = 11; } || exit 1; \
// RUN:   done; \
// RUN: done
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 9000 };
static double table[N], out[N], *rows[N];
static long picks[N];

struct scale {
    double factor;
};

static void gather(const double *from)
{
    for (int i = 0; i < N; i++) // splits
        out[i] = from[picks[i]];
}

static void scale(const struct scale *by)
{
    for (int i = 0; i < N; i++) // splits
        out[i] = by->factor * i;
}

static void scale_if_given(const struct scale *by)
{
    for (int i = 0; i < N; i++) // splits
        out[i] += by ? by->factor : 1;
}

static void scale_one(const struct scale *by)
{
    for (int i = 0; i < N; i++) // splits
        if (picks[i])
            out[i] = by->factor;
}

static void follow(void)
{
    for (int i = 0; i < N; i++) // splits
        out[i] = rows[i][0];
}

int main(int argc, char **argv)
{
    double *block = calloc(N, sizeof *block);
    double *mapped = mmap(0, sizeof table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < N; i++)
        rows[i] = table;
    picks[N - 1] = atol(argv[2]);
#define ON(name) if (strcmp(argv[1], name) == 0 || strcmp(argv[1], "all") == 0)
    ON("static") gather(table);
    ON("heap") gather(block);
    ON("mapped") gather(mapped);
    ON("hoisted") scale(picks[N - 1] ? NULL : &(struct scale){2});
    ON("rare") scale_one(picks[N - 1] ? NULL : &(struct scale){2});
    ON("row") rows[N - 1] = block + picks[N - 1], follow();
    scale_if_given(NULL);
    printf("%g\n", out[N - 1]);
}
