/* Parses a C file into source-form IR. Nothing outside this folder sees libclang.
 *
 * Requires nothing of the file. Guarantees that whatever it does not understand becomes an opaque
 * node, never an error and never a guess. */
#ifndef PARCC_FRONTEND_FRONTEND_H
#define PARCC_FRONTEND_FRONTEND_H

#include "IR/ir.h"
#include "Support/strings.h"

/* An #include in the unit's text, other than one with angle brackets. */
typedef struct Include {
    size_t begin, end; /* the bytes of its operand: a quoted name, or a macro that yields one */
    const char *name;
    const char *path; /* the file that it found */
} Include;

typedef struct Span {
    size_t begin, end;
} Span;

typedef struct Unit {
    Arena *arena; /* holds it, and what passes remember about it */
    const char *path;
    const char *text; /* exactly as stored; offsets count from its start */
    size_t size;

    FunctionList functions; /* those defined outside system headers in order, then others used */
    VarList globals;        /* file-scope variables defined here, of complete type */

    StringList macros;    /* defined outside system headers, on the command line too */
    StringList names;     /* file-scope identifiers and tags declared outside system headers */
    StringList externals; /* those of `names` that are defined here with external linkage */
    StringList tested;    /* names not defined as macros that #if, #ifdef or #ifndef asked about */
    StringList files;     /* everything that was read, for depfiles */
    VEC(Include) includes;
    VEC(Span) own_pragmas; /* each `#pragma parcc` in the text, which other compilers warn of */
    /* #if conditions on the compiler's own macros, such as "!defined __AVX2__". Where one is false
     * at the top of the file, the text may mean something other than the IR does. */
    StringList assumptions;

    /* External variables that only imported functions use. Each must be declared under its
     * `spelling`, with its `name` as the assembler name. */
    VarList foreign;

    /* For frontend_link. */
    StringList undefined; /* functions used but not defined, that no system header declares */
    StringList internals; /* names with internal linkage */
    bool has_main, reads_errno, reads_fenv, configures_library, starts_threads;
    bool is_alone; /* it has main and calls no other file, which could run only by a constructor */
    bool ignores_openmp; /* it has constructs, such as critical, that only -fopenmp gives effect */

    /* Of the whole program, as far as it is known. */
    bool observes_errno; /* it, or code outside system libraries that it calls, may read errno */
    bool observes_fenv;  /* it tests or traps floating-point exceptions */
    bool lends_memory; /* to libc, so that printing or rand() may change it or call its functions */
    bool has_threads;  /* it may have several */
} Unit;

/* `flags` are cc options. Returns NULL, having printed clang's diagnostics, if the C is invalid. */
Unit *frontend_parse(Arena *arena, const char *path, const char *text, size_t size,
                     const StringList *flags);

typedef VEC(Unit *) UnitList;

/* Gives bodies to the functions that each unit's loops call and that exactly one other unit
 * defines, and to a few of the C library's. Call it once, even on a single unit. */
void frontend_link(Arena *arena, const UnitList *units);

#endif
