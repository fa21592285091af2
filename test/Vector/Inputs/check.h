/* Test data, and a hash of every byte of a result. */
#include <stdio.h>

static unsigned long state = 1;

static unsigned next(void)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (unsigned)(state >> 33);
}

static void show(const char *name, const void *data, unsigned long size)
{
    const unsigned char *byte = data;
    unsigned long hash = 14695981039346656037UL;
    while (size-- > 0)
        hash = (hash ^ *byte++) * 1099511628211UL;
    printf("%s %016lx\n", name, hash);
}

#define SHOW(object) show(#object, &(object), sizeof(object))
#define FILL(array, value)                                                                         \
    for (unsigned long k = 0; k < sizeof(array) / sizeof *(array); k++)                            \
    (array)[k] = (value)
