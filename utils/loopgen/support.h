/* What every generated program starts with: input data, and the hash of the results. */
#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state, hash;
static jmp_buf escape;

/* An error exit, after which the case's arrays are still hashed. */
static inline void fail(int code)
{
    hash += code;
    longjmp(escape, 1);
}

static inline int draw(uint64_t *seed, int limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (int)((*seed >> 33) % limit);
}

static inline int opaque(volatile int value)
{
    return value;
}

static inline void hash_bits(uint64_t bits)
{
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 32;
}

/* A NaN's sign and payload are outside the promise. */
static inline void hash_real(double value)
{
    uint64_t bits = 1;
    if (value == value)
        memcpy(&bits, &value, sizeof bits);
    hash_bits(bits);
}

/* Tables of `count` subscripts below `limit`. */
static inline int *draws(uint64_t seed, int count, int limit)
{
    int *table = malloc(count * sizeof *table);
    for (int i = 0; i < count; i++)
        table[i] = draw(&seed, limit);
    return table;
}

static inline int *banded(uint64_t seed, int count, int limit)
{
    int *table = draws(seed, count, 7);
    for (int i = 0; i < count; i++)
        table[i] = (int)(((long)i * limit / count + table[i]) % limit);
    return table;
}

static inline int *permutation(uint64_t seed, int count, int limit)
{
    int *table = calloc(count, sizeof *table);
    for (int i = 0; i < limit; i++) {
        int other = draw(&seed, i + 1);
        table[i] = table[other];
        table[other] = i;
    }
    return table;
}

static inline int *offsets(uint64_t seed, int count, int limit)
{
    int *table = calloc(count, sizeof *table);
    for (int i = 1; i < count; i++)
        table[i] = table[i - 1] + (table[i - 1] + 4 < limit ? draw(&seed, 5) : 0);
    return table;
}

#define ELEMENT_TYPE(T, value, hash_one)                                                           \
    static inline void fill_##T(T *data, long count)                                               \
    {                                                                                              \
        for (long i = 0; i < count; i++)                                                           \
            data[i] = value;                                                                       \
    }                                                                                              \
    static inline void hash_##T(const T *data, long count)                                         \
    {                                                                                              \
        for (long i = 0; i < count; i++)                                                           \
            hash_one(data[i]);                                                                     \
    }                                                                                              \
    /* Being weak, it is hidden from parcc. */                                                     \
    __attribute__((weak)) void meddle_##T(T *element)                                              \
    {                                                                                              \
        hash_one(*element);                                                                        \
        *element = *element / 2 + 1;                                                               \
    }                                                                                              \
    static inline T **rows_##T(T *data, int rows, long width, const int *order)                    \
    {                                                                                              \
        T **table = malloc(rows * sizeof *table);                                                  \
        for (int i = 0; i < rows; i++)                                                             \
            table[i] = data + width * (order ? order[i] : i);                                      \
        return table;                                                                              \
    }

ELEMENT_TYPE(double, draw(&state, 3001) / 2003.0 - 0.5, hash_real)
ELEMENT_TYPE(float, draw(&state, 3001) / 2003.0 - 0.5, hash_real)
ELEMENT_TYPE(short, draw(&state, 61) - 25, hash_bits)
ELEMENT_TYPE(int, draw(&state, 61) - 25, hash_bits)
ELEMENT_TYPE(long, draw(&state, 61) - 25, hash_bits)
ELEMENT_TYPE(uint8_t, draw(&state, 20), hash_bits)
ELEMENT_TYPE(unsigned, draw(&state, 20), hash_bits)
ELEMENT_TYPE(uint64_t, draw(&state, 20), hash_bits)
