/* Input data and output digests, made by loops that parcc leaves alone. */
#include <stdio.h>
#include <stdlib.h>

#define FILL(type, array, count, value)                                                            \
    for (long at = 0; at < (count); at++)                                                          \
    ((type *)(array))[at] = (value)

static inline double real(void)
{
    return rand() / (double)RAND_MAX - 0.5;
}

static void show(const char *name, const void *memory, size_t bytes)
{
    unsigned long hash = 5381;
    for (size_t at = 0; at < bytes; at++)
        hash = hash * 33 ^ ((const unsigned char *)memory)[at];
    printf("%s %lx\n", name, hash);
}
