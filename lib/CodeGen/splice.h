/* Lays out the output file: the runtime's interface, generated code, the user's text, and last the
 * runtime itself. */
#ifndef PARCC_CODEGEN_SPLICE_H
#define PARCC_CODEGEN_SPLICE_H

#include "Frontend/frontend.h"

typedef struct Insertion {
    size_t offset;
    const char *text; /* one line */
} Insertion;

typedef struct Generated {
    const char *prelude;       /* goes before the user's text, with no macro of theirs in force */
    VEC(Insertion) insertions; /* into the user's text, in order */
    const char *epilogue;      /* goes after it; names the user's globals */
} Generated;

#endif
