/* A cc command line, sorted by who needs each word. */
#ifndef PARCC_CCFLAGS_H
#define PARCC_CCFLAGS_H

#include "CodeGen/splice.h"
#include "depfile.h"

typedef struct CcFlags {
    StringList inputs;
    const char *output;
    StringList parse;   /* for the front end */
    StringList compile; /* for the C compiler: those, and the rest that are not for the linker */
    StringList link;
    StringList unknown;     /* options that no rule covers; they are in `compile` too */
    const char *unfaithful; /* an option whose effect on the program parcc cannot reproduce */
    SpliceOptions splice;
    Depfile depfile;
    bool reassociate;
} CcFlags;

/* Takes the option or operand at the head of `words`, which ends with NULL. Returns the number of
 * words taken, or 0, having said so, if an argument is missing. Paths are taken from `folder`,
 * unless that is NULL. */
int ccflags_take(Arena *arena, CcFlags *flags, char *const *words, const char *folder);
bool ccflags_take_all(Arena *arena, CcFlags *flags, char *const *words, const char *folder);

#endif
