/* Lays out the output file: the runtime's interface, generated code, the user's text, and last the
 * runtime itself. */
#ifndef PARCC_CODEGEN_SPLICE_H
#define PARCC_CODEGEN_SPLICE_H

#include "Frontend/frontend.h"

#include <glib.h>

typedef struct Insertion {
    size_t offset;
    const char *text; /* one line */
} Insertion;

typedef struct Generated {
    const char *prelude;       /* goes before the user's text, with no macro of theirs in force */
    VEC(Insertion) insertions; /* into the user's text, in order */
    const char *epilogue;      /* goes after it; names the user's globals */
} Generated;

/* The last -D or -U option for a macro. */
typedef struct Definition {
    const char *name;
    const char *parameters; /* "(a,b)", or "" */
    const char *body;       /* NULL for -U */
} Definition;

typedef struct SpliceOptions {
    VEC(Definition) definitions;
    StringList forced;        /* the files of -include */
    StringList forced_macros; /* what they define */
    const char *folder;       /* where the output goes, or NULL if that is not known */
    bool link_runtime;        /* it comes from a library instead of being embedded */
} SpliceOptions;

/* The whole output file. It holds the unit's text, so it may hold null bytes. */
GString *splice_unit(const Unit *unit, const Generated *generated, const SpliceOptions *options);

#endif
