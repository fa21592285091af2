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
