/* Repeatable data for test programs, and a way to print every bit of it. */
#include <stdio.h>

static unsigned sample_state = 1;

static unsigned sample(void)
{
    sample_state = sample_state * 1664525U + 1013904223U;
    return sample_state >> 8;
}

static void fill(double *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = sample() / 977.0 - 8000;
}

static void show(const void *memory, size_t size)
{
    unsigned long hash = 14695981039346656037UL;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)memory)[i]) * 1099511628211UL;
    printf("%016lx\n", hash);
}
