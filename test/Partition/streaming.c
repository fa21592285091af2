// Writes through tables of neighbours stay on their node, unless they are scattered all over.
// A step that sent its array would move 96,000 bytes.
// RUN: %parcc %s -o %t.c --link-runtime --quiet
// RUN: %mpicc -O1 -DPARCC_VECTOR_LIMIT=0 %t.c -o %t %with_runtime
// RUN: env PARCC_TRANSPORT=mpi PARCC_FORCE=1 PARCC_PROFILE=%t.json %mpiexec -n 3 %t > %t.out
// RUN: cc -O1 %s -o %t.plain && %t.plain | diff - %t.out
// RUN: %python %S/Inputs/traffic.py %s %t.json
#include "Inputs/data.h"

enum { X = 200, Y = 20, Q = 3, ALL = X * Y * Q, STEPS = 40 };
static const int dx[Q] = {0, 1, -1}, dy[Q] = {1, 0, 1};
static double f[X][Y][Q], post[X][Y][Q];

static void flow(int nx, int ny)
{
    for (int t = 0; t < STEPS; t++) {
        for (int x = 0; x < nx; x++) // moves 200000
            for (int y = 0; y < ny; y++)
                for (int q = 0; q < Q; q++)
                    post[x][y][q] = (f[x][y][q] + f[x][y][0]) / 2;
        for (int x = 0; x < nx; x++) // moves 200000
            for (int y = 0; y < ny; y++)
                for (int q = 0; q < Q; q++)
                    f[(x + dx[q] + nx) % nx][(y + dy[q]) % ny][q] = post[x][y][q];
        if (t == STEPS - 1) /* the loop is driven; `scatter` has one that is a region */
            setvbuf(stdout, NULL, _IOLBF, 0);
    }
}

static void scatter(const int *to, double *u, double *v)
{
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < ALL; i++)
            v[to[i]] = v[to[i]] / 2 + u[i];
        for (int i = 0; i < ALL; i++)
            u[i] = v[i] + t;
    }
}

int main(void)
{
    double *u = random_doubles(ALL), *v = random_doubles(ALL);
    int *near = malloc(ALL * sizeof *near), *far = malloc(ALL * sizeof *far);
    for (int i = 0; i < ALL; i++)
        near[i] = (i + 70 + (rand() % 500 == 0)) % ALL, far[i] = rand() % ALL;
    memcpy(f, u, sizeof f);
    flow(X, Y);
    scatter(near, u, v);
    scatter(far, u, v);
    print_hash("f", f, sizeof f);
    print_hash("u", u, ALL * sizeof *u);
}
