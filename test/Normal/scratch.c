// An iteration's own memory: checked allocations, variable-length arrays and initializers.
// RUN: %differential %s --ranks 3 --transports auto
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 90 };
static long out[N];

static void *checked_malloc(size_t size)
{
    void *memory = malloc(size);
    if (!memory) {
        perror("malloc");
        exit(1);
    }
    return memory;
}

int main(void)
{
    for (int i = 0; i < N; i++) { // splits
        long *a = checked_malloc(8 * sizeof *a), *b, *c;
        if ((b = calloc(8, sizeof *b)) == NULL || !(c = malloc(sizeof *c)))
            abort();
        assert(a && b);
        for (int k = 0; k < 8; k++)
            a[k] = b[k] + k * i;
        *c = a[i % 8];
        out[i] = *c;
        free(a);
        free(b);
        free(c);
    }
    for (int i = 0; i < N; i++) { // splits
        if (i % 4 == 0)
            continue;
        int row[i + 1], sparse[6] = {[2] = i, 9};
        char name[8] = "abc";
        for (int k = 0; k <= i; k++)
            row[k] = sparse[k % 6]++ + name[k % 8];
        out[i] += row[i] + row[i / 2];
    }
    for (int i = 0; i < N; i++)
        printf("%ld\n", out[i]);
}
