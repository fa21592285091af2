// Time loops that move only halos: with planes that take turns, periodic edges, a copy of the whole
// grid in each step, a jump out, and pointers swapped in a struct.
// A step that sent an array would move 80,000 bytes.
// RUN: %parcc %s -o %t.c --link-runtime --quiet && %mpicc -O1 %t.c -o %t %with_runtime
// RUN: env PARCC_TRANSPORT=mpi PARCC_FORCE=1 PARCC_PROFILE=%t.json %mpiexec -n 3 %t > %t.out
// RUN: cc -O1 %s -o %t.plain && %t.plain | diff - %t.out
// RUN: %python %S/Inputs/traffic.py %s %t.json
#include "Inputs/data.h"

enum { N = 100, STEPS = 40 };
static double planes[2][N][N];

static void alternate(void)
{
    for (int t = 0; t < STEPS; t++) {
        for (int i = 1; i < N - 1; i++) // moves 400000
            for (int j = 0; j < N; j++)
                planes[(t + 1) % 2][i][j] = (planes[t % 2][i - 1][j] + planes[t % 2][i + 1][j]) / 2;
        printf("%a\n", planes[0][1][1]);
    }
}

static int ring(int n, double u[n][n], double v[n][n])
{
    int t, last = -1;
    for (t = 0; t < 2 * STEPS; t++) {
        for (int i = 0; i < n; i++) // moves 400000
            for (int j = 0; j < n; j++)
                v[i][j] = (u[(i + n - 1) % n][j] + u[(i + 1) % n][j]) / 2;
        memcpy(u, v, n * sizeof *u); // moves 200000
        last = t;
        if (u[0][0] >= 0 && t == STEPS)
            goto converged;
    }
    return 0;
converged:
    return last;
}

struct field {
    int n;
    double *now, *next;
};

static void advance(struct field *f)
{
    for (int i = 1; i < f->n - 1; i++) // moves 400000
        f->next[i] = (f->now[i - 1] + f->now[i + 1]) / 2;
    double *old = f->now;
    f->now = f->next;
    f->next = old;
}

static void evolve(struct field *f, int steps)
{
    for (int t = 0; t < steps; t++)
        advance(f);
}

int main(void)
{
    double *u = random_doubles(N * N), *v = random_doubles(N * N);
    memcpy(planes, u, sizeof planes[0]);
    alternate();
    printf("%d\n", ring(N, (void *)u, (void *)v));
    struct field field = {N * N, u, v};
    evolve(&field, STEPS + 1);
    evolve(NULL, 0);
    print_hash("field", field.now, N * N * sizeof *u);
    print_hash("planes", planes, sizeof planes);
    print_hash("u", u, N * N * sizeof *u);
}
