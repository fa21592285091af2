// Between its steps, a time loop may return, exit, and use files and random numbers.
// RUN: %parcc --report %s -o %t.c --link-runtime 2>&1 | FileCheck %s
// RUN: %mpicc -O1 -Wall -Wextra -Werror -c %t.c -o %t.o
// RUN: %differential %s %quickly --ranks 3 --args %t.dat | FileCheck %s --check-prefix=OUT
// OUT: stopped in step 3
// OUT: steps 8
#include "Inputs/data.h"

enum { N = 500 };
static double *u, *v;
static int steps;

static void relax(void);
static void save(const char *path, int t);
void unseen(void);

static double *converge(double limit)
{
    // CHECK: :[[@LINE+1]]:5: remark: in order
    for (;;) {
        relax();
        if (++steps > limit)
            return u + steps;
    }
}

static void evolve(const char *path, int every)
{
    // CHECK: :[[@LINE+1]]:5: remark: in order
    for (int t = 0; t < 9; t++) {
        relax();
        steps++;
        u[rand() % N] += 1;
        if (t % every == 0)
            save(path, t);
        if (u[N / 2] > -1 && t == every + 1) {
            printf("stopped in step %d\n", t);
            exit(0);
        }
    }
}

void refused(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential
    for (int t = 0; t < 9; t++) {
        relax();
        getchar();
    }
}

static void relax(void)
{
    for (int i = 1; i < N - 1; i++) // splits
        v[i] = (u[i - 1] + u[i + 1]) / 2;
    for (int i = 1; i < N - 1; i++)
        u[i] = v[i];
}

static void save(const char *path, int t)
{
    char name[4096];
    snprintf(name, sizeof name, "%s%d", path, t / 100);
    FILE *file = fopen(name, "wb");
    if (!file) {
        perror(name);
        exit(1);
    }
    fwrite(u, sizeof *u, N, file);
    fclose(file);
}

static char saved[4096];

static void report(void)
{
    double copy[N];
    FILE *file = fopen(saved, "rb");
    print_hash("saved", copy, fread(copy, 1, sizeof copy, file));
    print_hash("u", u, N * sizeof *u);
    printf("steps %d\n", steps);
}

int main(int argc, char **argv)
{
    u = random_doubles(N);
    v = random_doubles(N);
    snprintf(saved, sizeof saved, "%s0", argv[argc - 1]);
    atexit(report);
    printf("%a\n", *converge(3));
    evolve(argv[argc - 1], 2);
    return 1;
}
