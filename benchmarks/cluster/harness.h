/* `PROGRAM KERNEL SIZE STEPS` prints a hash of the result, and on stderr the kernel's seconds. The
 * data starts and ends on rank 0, so that time includes the scatter and the gather. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Case {
    const char *kernel;
    int n, steps;
    double *data;
    long count;
    double began;
} Case;

static inline Case read_case(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s KERNEL SIZE STEPS\n", argv[0]);
        exit(2);
    }
    return (Case){argv[1], (int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10), NULL, 0,
                  0};
}

static inline int is_kernel(const Case *run, const char *name)
{
    return strcmp(run->kernel, name) == 0;
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Makes so many numbers below `scale`, and starts the clock. */
static inline double *begin(Case *run, long count, double scale)
{
    unsigned long seed = 1;
    double *data = malloc(count * sizeof *data);
    if (!data)
        exit(1);
    for (long i = 0; i < count; i++) {
        seed = seed * 6364136223846793005U + (seed >> 32) + 1;
        data[i] = scale * (double)(seed >> 11) * 0x1p-53;
    }
    run->data = data;
    run->count = count;
    run->began = now();
    return data;
}

static inline void finish(const Case *run)
{
    unsigned long hash = 1, bits;
    fprintf(stderr, "seconds %f\n", now() - run->began);
    for (long i = 0; i < run->count; i++) {
        memcpy(&bits, &run->data[i], sizeof bits);
        hash = (hash ^ bits) * 1099511628211U + (hash >> 32);
    }
    printf("%016lx\n", hash);
    free(run->data);
}

#endif
