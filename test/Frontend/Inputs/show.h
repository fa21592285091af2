/* Prints a hash of an object's bytes. */
#include <stddef.h>
#include <stdio.h>

#define N 500
#define SHOW(object) show(#object, &(object), sizeof(object))

static void show(const char *name, const void *object, size_t size)
{
    unsigned long hash = 5381;
    while (size-- > 0)
        hash = hash * 33 ^ ((const unsigned char *)object)[size];
    printf("%s %lx\n", name, hash);
}
