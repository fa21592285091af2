// Time loops that cannot be one region, and still move only halos.
// A step that sent an array would move 80,000 bytes.
// RUN: %parcc --report %s -o %t.c --link-runtime 2>&1 | FileCheck %s
// RUN: %mpicc -O1 -DPARCC_VECTOR_LIMIT=0 -Wall -Wextra -Werror -c %t.c -o %t.o
// RUN: %mpicc %t.o %S/Inputs/elsewhere.c -o %t %with_runtime
// RUN: env PARCC_TRANSPORT=mpi PARCC_FORCE=1 PARCC_PROFILE=%t.json %mpiexec -n 3 %t > %t.out
// RUN: cc -O1 %s %S/Inputs/elsewhere.c -o %t.plain && %t.plain | diff - %t.out
// RUN: %python %S/Inputs/traffic.py %s %t.json
#include "Inputs/data.h"

enum { N = 100, STEPS = 60 };
int cells = N * N;
double *now, *next;
void write_field(const char *name, const double *u, int n);

struct grid {
    int rows, columns;
    double *data;
};

static void relax(struct grid *to, const struct grid *from)
{
    int m = from->columns;
    for (int i = 1; i < from->rows - 1; i++) // moves 900000
        for (int j = 0; j < m; j++)
            to->data[i * m + j] = (from->data[(i - 1) * m + j] + from->data[(i + 1) * m + j]) / 2;
}

static void snapshot(const struct grid *grid, int t)
{
    static int frame;
    if (t != 45)
        return;
    printf("frame %d %a\n", ++frame, grid->data[N * N / 2]);
}

// Swaps structs that hold the sizes, and now and then calls what it cannot see or inline.
static void swapped(struct grid *a, struct grid *b)
{
    // CHECK: :[[@LINE+1]]:5: note: the loops inside it keep their data
    for (int t = 1; t <= STEPS; t++) {
        relax(b, a);
        b->data[N * N - 2 * N] += 1;
        if (t % 30 == 0)
            write_field("swapped", b->data, N * N);
        snapshot(b, t);
        struct grid *old = a;
        a = b;
        b = old;
    }
}

static void midpoint(int n, double *u)
{
    double slope[n], *half = malloc(n * sizeof *half);
    if (!half)
        exit(1);
    for (int i = 1; i < n - 1; i++) // moves 200000
        slope[i] = u[i - 1] - 2 * u[i] + u[i + 1];
    slope[0] = slope[n - 1] = 0;
    for (int i = 0; i < n; i++) // moves 100000
        half[i] = u[i] + slope[i] / 4;
    memcpy(u, half, n * sizeof *u); // moves 200000
    free(half);
}

static void temporaries(int n, double *u)
{
    // CHECK: :[[@LINE+1]]:5: note: the loops inside it keep their data
    for (int t = 0; t < STEPS; t++)
        midpoint(n, u);
}

static double weights[N][N], state[N][N], product[N][N];

// The product is rescheduled.
static void layers(void)
{
    // CHECK: :[[@LINE+1]]:5: note: the loops inside it keep their data
    for (int t = 0; t < 20; t++) {
        for (int i = 0; i < N; i++) // moves 900000
            for (int j = 0; j < N; j++) {
                product[i][j] = 0;
                for (int k = 0; k < N; k++)
                    product[i][j] += state[i][k] * weights[k][j];
            }
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                state[i][j] = product[i][j] / (1 + product[i][j]);
        printf("%a\n", state[1][1]);
    }
}

// Each iteration would fetch everything.
void refused(struct grid *a, struct grid *b)
{
    // CHECK-NOT: :[[@LINE+1]]:5: note: the loops inside it keep their data
    for (int t = 0; t < STEPS; t++) {
        relax(b, a);
        write_field("refused", b->data, N * N);
    }
}

int main(void)
{
    double *u = random_doubles(N * N), *v = random_doubles(N * N);
    memcpy(weights, u, sizeof weights);
    memcpy(state, v, sizeof state);
    swapped(&(struct grid){N, N, u}, &(struct grid){N, N, v});
    temporaries(N * N, u);
    layers();
    print_hash("u", u, N * N * sizeof *u);
    print_hash("state", state, sizeof state);
}
