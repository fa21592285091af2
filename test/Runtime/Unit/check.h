/* The assertion and the random numbers of the runtime's tests. */
#ifndef PARCC_TEST_CHECK_H
#define PARCC_TEST_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(99)))

/* A number below `bound`. Every run draws the same. */
static inline long draw(long bound)
{
    static unsigned long state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (long)(state >> 33) % bound;
}

#endif
