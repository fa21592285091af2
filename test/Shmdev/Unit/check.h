/* Assertions that hold in every build type, a seeded generator, and a table of named cases. */
#ifndef PARCC_TEST_SHMDEV_CHECK_H
#define PARCC_TEST_SHMDEV_CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

static inline _Noreturn void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    _Exit(1);
}

/* A number below `bound`. */
static inline size_t draw(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 24) % bound;
}

/* A size below 2^bits, with every order of magnitude equally likely. */
static inline size_t draw_size(uint64_t *state, int bits)
{
    return draw(state, (size_t)1 << draw(state, bits + 1));
}

static inline bool filled(const char *block, size_t size, char value)
{
    return size == 0 || (block[0] == value && memcmp(block, block + 1, size - 1) == 0);
}

struct test_case {
    const char *name;
    void (*run)(void);
};

/* Runs the cases that the arguments name. The table ends with a null name. */
static inline int run_cases(const struct test_case *cases, char **arguments)
{
    CHECK(arguments[1]);
    while (*++arguments) {
        const struct test_case *found = cases;
        while (found->name && strcmp(found->name, *arguments) != 0)
            found++;
        CHECK(found->name);
        found->run();
    }
    return 0;
}

#endif
