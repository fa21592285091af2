/* Definitions of C library functions that are simple enough to inline, so that loops which call
 * them can be analysed. Each gives exactly glibc's results, which test/Frontend checks. */
#include "Frontend/link.h"

#include <string.h>

static const char constant_source[] =
    "typedef unsigned long size_t;\n"
    "void sincos(double x, double *s, double *c) { *s = __builtin_sin(x), *c = __builtin_cos(x); "
    "}\n"
    "double modf(double x, double *whole) {\n"
    "    *whole = __builtin_trunc(x);\n"
    "    double finite = __builtin_isinf(x) ? 0 : x;\n"
    "    return __builtin_copysign(finite - __builtin_trunc(finite), x);\n"
    "}\n"
    /* The merges of glibc's recursive sort, so that even a faulty comparison gives its order. */
    "void *malloc(size_t), free(void *), *memcpy(void *, const void *, size_t);\n"
    "void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) "
    "{\n"
    "    char *items = base, *merged = malloc(count * size + 1);\n"
    "    if (!merged) __builtin_trap();\n"
    "    long starts[128], ends[128], top = count > 1;\n"
    "    starts[0] = 0, ends[0] = count;\n"
    "    while (top > 0) {\n"
    "        long start = starts[top - 1], end = __builtin_labs(ends[top - 1]);\n"
    "        long middle = start + (end - start) / 2, i = start, j = middle, k = 0;\n"
    "        if (ends[top - 1] > 0) {\n"
    "            ends[top - 1] = -end;\n"
    "            if (end - middle > 1) starts[top] = middle, ends[top++] = end;\n"
    "            if (middle - start > 1) starts[top] = start, ends[top++] = middle;\n"
    "            continue;\n"
    "        }\n"
    "        for (top--; i < middle; k++) {\n"
    "            long left = j == end || compare(items + i * size, items + j * size) <= 0;\n"
    "            memcpy(merged + k * size, items + (left ? i : j) * size, size);\n"
    "            i += left, j += !left;\n"
    "        }\n"
    "        while (k-- > 0) memcpy(items + (start + k) * size, merged + k * size, size);\n"
    "    }\n"
    "    free(merged);\n"
    "}\n"
    "int rand_r(unsigned *seed) {\n"
    "    unsigned high = *seed * 1103515245 + 12345, middle = high * 1103515245 + 12345;\n"
    "    *seed = middle * 1103515245 + 12345;\n"
    "    return (high >> 16 & 2047) << 20 | (middle >> 16 & 1023) << 10 | (*seed >> 16 & 1023);\n"
    "}\n";

/* These hold until a program calls setlocale or lcong48. */
static const char initial_source[] =
    "#define IN(first, last) ((unsigned)c - first <= last - first)\n"
    "int isupper(int c) { return IN('A', 'Z') << 8; }\n"
    "int islower(int c) { return IN('a', 'z') << 9; }\n"
    "int isalpha(int c) { return (IN('A', 'Z') | IN('a', 'z')) << 10; }\n"
    "int isdigit(int c) { return IN('0', '9') << 11; }\n"
    "int isspace(int c) { return (IN('\\t', '\\r') | (c == ' ')) << 13; }\n"
    "int isprint(int c) { return IN(' ', '~') << 14; }\n"
    "int isalnum(int c) { return (IN('A', 'Z') | IN('a', 'z') | IN('0', '9')) << 3; }\n"
    "int ispunct(int c) { return (IN('!', '~') & !isalnum(c)) << 2; }\n"
    "int toupper(int c) { return IN('a', 'z') ? c - 32 : c >= -128 && c < -1 ? c + 256 : c; }\n"
    "int tolower(int c) { return IN('A', 'Z') ? c + 32 : c >= -128 && c < -1 ? c + 256 : c; }\n"
    "static long step48(unsigned short *x) {\n"
    "    size_t next = (x[0] | (size_t)x[1] << 16 | (size_t)x[2] << 32) * 0x5deece66d + 11;\n"
    "    x[0] = next, x[1] = next >> 16, x[2] = next >> 32;\n"
    "    return next & 0xffffffffffff;\n"
    "}\n"
    "double erand48(unsigned short *x) { return step48(x) * 0x1p-48; }\n"
    "long nrand48(unsigned short *x) { return step48(x) >> 17; }\n";

/* Returns NULL, without the cost of parsing, if the library has nothing called `name`. */
const Unit *link_library(Program *program, const char *name)
{
    Arena *arena = program->arena;
    const char *initial = program->keeps_library_state ? initial_source : "";
    const char *heading = arena_printf(arena, " %s(", name);

    if (!strstr(constant_source, heading) && !strstr(initial, heading))
        return NULL;
    if (!program->library) {
        const char *text =
            arena_printf(arena, "#ifdef __gnu_linux__\n%s%s#endif\n", constant_source, initial);
        program->library = frontend_parse(arena, "<libc>", text, strlen(text), &(StringList){0});
        program->library->files.count = 0;
        FOR_EACH (function, program->library->functions)
            if (!strings_contain(&program->library->externals, function->name))
                g_hash_table_add(program->internals, function);
    }
    return program->library;
}
