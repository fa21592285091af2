/* Sequential uses of memory, each timed by itself. Built with and without parcc, it shows what
 * sharing costs the code that is not split. Every loop carries a dependence, so none is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MIB ((size_t)1 << 20)

static unsigned long table[128 * MIB / sizeof(long)];

static unsigned long fill(void *memory, size_t size)
{
    volatile unsigned long *words = memory;
    unsigned long value = 1;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = value = value * 5 + 1;
    return value;
}

static unsigned long fill_blocks(size_t count, size_t size)
{
    unsigned long sum = 0;
    while (count-- > 0)
        sum += fill(malloc(size), size);
    return sum;
}

static unsigned long static_array(void)
{
    return fill(table, sizeof table);
}

static unsigned long large_block(void)
{
    return fill_blocks(1, 128 * MIB);
}

static unsigned long medium_blocks(void)
{
    return fill_blocks(32, MIB);
}

static unsigned long rows(void)
{
    return fill_blocks(8000, 8000);
}

static unsigned long temporaries(void)
{
    unsigned long sum = 0;
    for (int round = 0; round < 4; round++) {
        void *block = calloc(80, MIB);
        sum += fill(block, 80 * MIB);
        free(block);
    }
    return sum;
}

static unsigned long growing(void)
{
    char *first = NULL, *second = NULL;
    unsigned long sum = 0;
    for (size_t size = 0; size < 32 * MIB; size += 4096) {
        if (!(first = realloc(first, size + 4096)) || !(second = realloc(second, size + 4096)))
            abort();
        sum += fill(first + size, 4096) + fill(second + size, 4096);
    }
    return sum;
}

struct tree {
    struct tree *left, *right;
};

static struct tree *plant(int depth)
{
    struct tree *tree = malloc(sizeof *tree);
    tree->left = depth ? plant(depth - 1) : NULL;
    tree->right = depth ? plant(depth - 1) : NULL;
    return tree;
}

static unsigned long fell(struct tree *tree)
{
    unsigned long count = tree->left ? 1 + fell(tree->left) + fell(tree->right) : 1;
    free(tree);
    return count;
}

static unsigned long trees(void)
{
    unsigned long sum = 0;
    for (int round = 0; round < 20; round++)
        sum += fell(plant(17));
    return sum;
}

static unsigned long sparse(void)
{
    volatile char *bytes = calloc(4096, MIB);
    for (size_t at = MIB; at < 4096 * MIB; at += MIB)
        bytes[at] = 1;
    return bytes[MIB];
}

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Prints a checksum and the milliseconds for the use that is named, or else lists them. */
int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        unsigned long (*run)(void);
    } uses[] = {{"static-array", static_array},
                {"large-block", large_block},
                {"medium-blocks", medium_blocks},
                {"rows", rows},
                {"temporaries", temporaries},
                {"growing", growing},
                {"trees", trees},
                {"sparse", sparse}};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        if (count == 1) {
            puts(uses[i].name);
        } else if (strcmp(arguments[1], uses[i].name) == 0) {
            double began = now();
            unsigned long checksum = uses[i].run();
            printf("%s %016lx %.1f\n", uses[i].name, checksum, 1e3 * (now() - began));
        }
    return 0;
}
