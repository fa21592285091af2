// Between the regions of a driven loop, nothing may see or leave a stale copy.
// RUN: %parcc --report %s -o %t.c --link-runtime 2>&1 | FileCheck %s
// RUN: %mpicc -O1 -DPARCC_VECTOR_LIMIT=0 %t.c %S/Inputs/elsewhere.c -o %t %with_runtime
// RUN: cc -O1 %s %S/Inputs/elsewhere.c -o %t.plain && %t.plain > %t.out
// RUN: env PARCC_TRANSPORT=mpi PARCC_FORCE=1 %mpiexec -n 3 %t | diff - %t.out
// CHECK-COUNT-4: note: the loops inside it keep their data
#include "Inputs/data.h"

#include <assert.h>

enum { N = 3000, ROWS = 30, STEPS = 20 };
int cells = N;
double *now, *next;
static int calls;
void write_field(const char *name, const double *u, int n), apply(void (*action)(void));
float refine(float jolt);

static void relax(void)
{
    for (int i = 1; i < cells - 1; i++)
        next[i] = (now[i - 1] + now[i + 1]) / 2;
    double *old = now;
    now = next;
    next = old;
    calls++;
}

static void report(void)
{
    printf("%d calls\n", calls);
    write_field("last", now, cells);
}

// Unseen code resizes the arrays, runs a region of its own, and in the end exits.
static void resized(void)
{
    for (int t = 0;; t++) {
        relax();
        assert(cells > t);
        if (t % 6 == 5)
            printf("%a\n", refine(1.5f));
        if (t % 7 == 6)
            apply(relax);
        if (t == STEPS)
            exit(0);
    }
}

static void smooth(double **to, double **from, int columns)
{
    for (int i = 1; i < ROWS - 1; i++)
        for (int j = 0; j < columns; j++)
            to[i][j] = from[i - 1][j] / 2 + from[i + 1][j] / 3 + j;
}

static void rotate(double **to, double *const *from, int by)
{
    for (int i = 0; i < ROWS; i++)
        to[i] = from[(i + by) % ROWS];
}

// Other nodes write the tables of rows that the next guard must read.
static void shuffled(double **a, double **b, double **spare)
{
    for (int t = 0; t < STEPS; t++) {
        smooth(b, a, N / ROWS);
        rotate(spare, b, t);
        smooth(a, spare, N / ROWS);
        double *row = a[1];
        a[1] = a[t + 2];
        a[t + 2] = row;
    }
}

struct cell {
    unsigned odd : 1, count : 15;
    int limit;
};

static void age(struct cell *all, int n)
{
    for (int i = 0; i < n; i++) {
        all[i].count += all[i].odd + 1;
        all[i].limit = (all[i].limit + all[i].count) % N;
    }
}

static void scale(double *u, const struct cell *last)
{
    for (int i = 0; i < last->limit; i++)
        u[i] = u[i] / 2 + last->count;
}

// Rank 0 uses bit-fields, bounds and long runs that other nodes wrote, and returns from the loop.
static double mixed(double *u, struct cell *all)
{
    double seed = 0;
    for (int t = 0; t < STEPS; t++) {
        age(all, N);
        all[N - 1 - t].odd ^= 1;
        scale(u, &all[N - 1]);
        for (int i = N - 2; i >= (t % 4 ? N - 9 : 0); i--)
            u[i] = u[i + 1] * 0.5 + all[i].count;
        if (t == 2)
            write_field("mixed", u, N);
        if ((seed += u[N - 5]) > 0 && t == STEPS - 3)
            return seed;
    }
    return -1;
}

// Blocks come back at the same address with other sizes, and cleared; and subscripts change.
static void recycled(double *u, const int *index, int *pick)
{
    for (int t = 0; t < STEPS; t++) {
        int n = N / (3 - t / 2 % 3);
        double *some = calloc(n, sizeof *some), few[8] = {t, 1};
        for (int i = 0; i < n; i++)
            if (index[i] % 3)
                some[i] = u[i] + few[i % 8];
        for (int i = 0; i < N; i++)
            pick[i] = (N - 1 - i + 40 * t) % n;
        for (int i = 0; i < N; i++)
            u[i] = u[i] / 2 + some[pick[i]];
        free(some);
    }
}

int main(void)
{
    double *u = random_doubles(N), *v = random_doubles(N);
    double *a[ROWS], *b[ROWS], **spare = malloc(sizeof a);
    int *index = malloc(N * sizeof *index);
    for (int i = 0; i < N; i++)
        index[i] = rand();
    for (int i = 0; i < ROWS; i++)
        a[i] = u + i * (N / ROWS), b[i] = v + i * (N / ROWS);
    shuffled(a, b, spare);
    print_hash("shuffled", u, N * sizeof *u);
    printf("%a\n", mixed(u, calloc(N, sizeof(struct cell))));
    recycled(u, index, malloc(N * sizeof(int)));
    print_hash("recycled", u, N * sizeof *u);
    now = u, next = v;
    atexit(report);
    resized();
}
