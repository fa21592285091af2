/* Fills and prints the arrays of a test, in ways that no loop here splits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline double *random_doubles(long count)
{
    double *x = malloc(count * sizeof *x);
    for (long i = 0; i < count; i++)
        x[i] = rand() % 1000 / 999.0;
    return x;
}

static inline void print_hash(const char *name, const void *data, size_t size)
{
    unsigned long hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
    printf("%s %lx\n", name, hash);
}
