/* What the 24 Livermore kernels share: arguments, input data and the checksum.
 *
 * After each repetition a kernel adds one result to the checksum and replaces one input. The
 * checksum so far picks both, so no repetition and no iteration can be left out. */
#ifndef LIVERMORE_H
#define LIVERMORE_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t checksum = 1, seed = 1;

static inline long argument(int argc, char **argv, int position, long fallback, long least)
{
    long value = position < argc ? strtol(argv[position], NULL, 10) : fallback;
    if (value < least) {
        fprintf(stderr, "usage: %s [size, at least 16 [repetitions]]\n", argv[0]);
        exit(2);
    }
    return value;
}

static inline long size(int argc, char **argv, long fallback)
{
    return argument(argc, argv, 1, fallback, 16);
}

static inline long repetitions(int argc, char **argv, long fallback)
{
    return argument(argc, argv, 2, fallback, 1);
}

static inline double uniform(double low, double high)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(seed >> 11) * 0x1p-53;
}

/* The attribute tells every compiler what Fortran's would know: arrays do not overlap. */
__attribute__((malloc)) static inline void *zeros(long count, size_t element_size)
{
    void *array = calloc(count, element_size);
    if (!array) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    return array;
}

__attribute__((malloc)) static inline void *doubles(long count, double low, double high)
{
    double *array = zeros(count, sizeof *array);
    for (long i = 0; i < count; i++)
        array[i] = uniform(low, high);
    return array;
}

static inline void record(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    checksum = (checksum ^ bits) * 0x9e3779b97f4a7c15u;
    checksum ^= checksum >> 32;
}

/* An index below `count` that depends on everything recorded so far. */
static inline long any(long count)
{
    return (long)(checksum % (uint64_t)count);
}

/* Overflow would hide differences, and subnormal numbers would distort the timing. */
static inline void record_all(const void *array, long count)
{
    const double *values = array;
    for (long i = 0; i < count; i++) {
        if (values[i] != 0 && !__builtin_isnormal(values[i]))
            abort();
        record(values[i]);
    }
}

static inline int report(void)
{
    printf("checksum %016" PRIx64 "\n", checksum);
    return 0;
}

#endif
