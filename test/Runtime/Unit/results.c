/* Runs the named scenarios, or all of them, first sequentially and then through the runtime, and
 * fails unless both leave the same bytes. Needs PARCC_FORCE=1 if it is to split small loops. */
#include "check.h"
#include "loops.h"

#include "itermap/abi.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 40000, GRID = 200, PAGE = 4096 };

/* Each scenario reads x and leaves its result in y. Both hold N doubles. */
typedef void Scenario(double *x, double *y);

static void sizes(double *x, double *y)
{
    static const long counts[] = {0, 1, 2, 3, 7, 64, 1001, N};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        loops_axpy(counts[i], 0.3, x, y);
}

static void overlap(double *x, double *y)
{
    long before = loops_entered;
    loops_axpy(N - 1, 0.5, y, y + 1);
    CHECK(loops_entered == before);
    loops_axpy(N / 2, 0.5, y, y + N / 2);
    CHECK(loops_entered == before + !loops_sequential);
    (void)x;
}

static void partial(double *x, double *y)
{
    loops_keep_positive(N + 3, (char *)x, (char *)y + 101, 100);
}

static void reductions(double *x, double *y)
{
    for (int i = 0; i < 3; i++) {
        y[i] = loops_ordered_sum(N >> 6 * i, x);
        y[3 + i] = loops_norm(N >> 6 * i, x);
    }
}

static void periods(double *x, double *y)
{
    static const long distances[] = {1, 2, 4, 37, N / 3, N - 5};
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++)
        loops_recurrence(i < 3 ? 1000 : N, distances[i], y);
    (void)x;
}

static void inspected(double *x, double *y)
{
    static int to[N / 8], from[N / 8];
    for (int i = 0; i < N / 8; i++) {
        to[i] = (int)(x[i] * 1e6) % N;
        from[i] = (int)(x[N - 1 - i] * 1e6) % N;
    }
    loops_scatter(N / 8, to, from, N, y);
    long inspections = loops_inspections;
    loops_scatter(N / 8, to, from, N, y);
    CHECK(loops_inspections == inspections);
    for (int i = 0; i < N / 16; i++)
        from[N / 16 + i] = to[i];
    loops_scatter(N / 8, to, from, N, y);
}

static void uneven(double *x, double *y)
{
    loops_triangle(3000, y);
    loops_triangle(5, y + 3000);
    (void)x;
}

static void resident(double *x, double *y)
{
    loops_relax(GRID, 9, 2, x, y);
    loops_relax(5, 4, 1, x, y);
}

static void shuffled(double *x, double *y)
{
    for (long part = 0; part < 4; part++)
        loops_shuffle(4000, 30 + (int)part, (char *)(y + 1000 * part),
                      (char *)(y + 1000 * part + 500));
    (void)x;
}

static void stencil(double *x, double *y)
{
    loops_relax(GRID, 101, 0, x, y);
}

/* Long enough for the cost model to try every way, and to switch while data is elsewhere. */
static void adaptive(double *x, double *y)
{
    long calls = parcc_threshold > 0 ? 1000 : 5;
    loops_relax(GRID, 4 * calls, 7, x, y);
    for (long i = 0; i < calls; i++) {
        long n = N >> i % 5;
        y[i] += loops_norm(n, x) + loops_ordered_sum(n / 8, y);
        loops_axpy(n, 1e-3, x, y);
    }
}

static void scratch(double *x, double *y)
{
    loops_pairs(2000, x, y);
}

static void rows(double *x, double *y)
{
    double *from[GRID], *to[GRID];
    for (long i = 0; i < GRID; i++) {
        from[i] = x + i * 7 % GRID * GRID;
        to[i] = y + (GRID - 1 - i) * GRID;
    }
    loops_relax_rows(GRID, from, to);
    long before = loops_entered;
    to[3] = to[GRID - 3];
    loops_relax_rows(GRID, from, to);
    CHECK(loops_entered == before);
}

static void environment(double *x, double *y)
{
    double *notes = y + N - 8;
    fesetround(FE_UPWARD);
    loops_axpy(N, 0.1, x, y);
    fesetround(FE_TONEAREST);
    x[N / 2 + 1] = -1;
    x[N - 20] = 0;
    for (long i = 0; i < 3; i++) {
        feclearexcept(FE_ALL_EXCEPT);
        errno = EPERM;
        loops_log((long[]){N / 2, N - 30, N - 10}[i], x, y);
        notes[2 * i] = errno;
        notes[2 * i + 1] = fetestexcept(FE_ALL_EXCEPT);
    }
    y[N / 2 + 1] = 0;
    feclearexcept(FE_ALL_EXCEPT);
    loops_keep_positive(N, (char *)x, (char *)y, 0);
    notes[6] = fetestexcept(FE_ALL_EXCEPT);
}

static void storage(double *x, double *y)
{
    static const double constants[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static double global[N];
    static _Thread_local double own[64];
    double automatic[N] = {0};
    memset(global, 0, sizeof global);
    memset(own, 0, sizeof own);
    loops_axpy(8, 2, constants, own);
    loops_axpy(64, 2, own, global);
    loops_axpy(N, 2, x, global);
    loops_axpy(N, 2, global, automatic);
    loops_axpy(N, 2, automatic, y);
}

/* The box reaches into inaccessible pages on both sides. */
static void mapped(double *x, double *y)
{
    long size = 30L * PAGE;
    char *map = mmap(NULL, size + 2L * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(map + PAGE, size, PROT_READ | PROT_WRITE) == 0);
    loops_keep_positive(size, (char *)x, map + PAGE, 1000);
    loops_keep_positive(size, map + PAGE, (char *)y, 0);
    munmap(map, size + 2L * PAGE);
}

static void open_page(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    mprotect((char *)fault->si_addr - (uintptr_t)fault->si_addr % PAGE, PAGE,
             PROT_READ | PROT_WRITE);
}

static void on_demand(double *x, double *y)
{
    struct sigaction old, handler = {.sa_sigaction = open_page, .sa_flags = SA_SIGINFO};
    double *map = mmap(NULL, N * sizeof *x, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &handler, &old);
    loops_axpy(N, 2, x, map);
    mprotect(map, N * sizeof *x, PROT_NONE);
    loops_axpy(N, 2, map, y);
    sigaction(SIGSEGV, &old, NULL);
}

static void aliased(double *x, double *y)
{
    size_t size = N * sizeof *x;
    int file = memfd_create("twice", 0);
    CHECK(write(file, x, size) == (long)size);
    double *one = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    double *two = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    loops_axpy(N - 1, 0.5, one, two + 1);
    loops_axpy(N, 0.5, one, y);
}

static void *thread_main(void *y)
{
    double local[1000];
    for (int i = 0; i < 1000; i++)
        local[i] = i;
    for (int i = 0; i < 10; i++) {
        loops_axpy(1000, 0.25, y, local);
        loops_axpy(1000, 0.25, local, y);
    }
    return NULL;
}

static void threads(double *x, double *y)
{
    pthread_t others[2];
    for (long i = 0; i < 2; i++)
        pthread_create(&others[i], NULL, thread_main, y + 1000 * i);
    thread_main(y + 2000);
    for (int i = 0; i < 2; i++)
        pthread_join(others[i], NULL);
    (void)x;
}

static void forked(double *x, double *y)
{
    int status;
    loops_axpy(N, 2, x, y);
    pid_t child = fork();
    if (child == 0) {
        double last = y[N - 1];
        loops_axpy(N, 1, x, y);
        _exit(y[N - 1] == last + x[N - 1] ? 7 : 8);
    }
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    loops_axpy(N, 3, x, y);
}

static void compare(Scenario *scenario)
{
    double *x = malloc(N * sizeof *x), *y[2];
    for (int turn = 0; turn < 2; turn++) {
        y[turn] = malloc(N * sizeof *x);
        for (unsigned i = 0, seed = 1; i < N; i++) {
            x[i] = 1 + (seed = seed * 1664525 + 1013904223) / 1e8;
            y[turn][i] = x[i] / 3;
        }
        loops_sequential = turn == 0;
        scenario(x, y[turn]);
    }
    CHECK(memcmp((char *)y[0], (char *)y[1], N * sizeof *x) == 0);
    free(x);
    free(y[0]);
    free(y[1]);
}

int main(int argc, char **argv)
{
#define NAMED(scenario) {#scenario, scenario}
    /* A fork ends sharing in place, so `forked` is last. */
    static const struct {
        const char *name;
        Scenario *scenario;
    } all[] = {NAMED(sizes),     NAMED(overlap),     NAMED(partial),  NAMED(reductions),
               NAMED(periods),   NAMED(inspected),   NAMED(uneven),   NAMED(resident),
               NAMED(shuffled),  NAMED(stencil),     NAMED(adaptive), NAMED(scratch),
               NAMED(rows),      NAMED(environment), NAMED(storage),  NAMED(mapped),
               NAMED(on_demand), NAMED(aliased),     NAMED(threads),  NAMED(forked)};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        bool wanted = argc == 1;
        for (int k = 1; k < argc; k++)
            wanted |= strcmp(argv[k], all[i].name) == 0;
        if (wanted) {
            compare(all[i].scenario);
            printf("same: %s\n", all[i].name);
        }
    }
    return 0;
}
