/* Takes source files through the compiler. */
#ifndef PARCC_TRANSLATE_H
#define PARCC_TRANSLATE_H

#include "options.h"

typedef struct Job {
    const char *input;
    const char *output; /* NULL if only a report is wanted */
    bool makes_folders; /* those that lead to the output */
    const char *target; /* what its depfile is about; the output if NULL */
    const CcFlags *flags;

    /* Set by translate. */
    Unit *unit;
    bool is_understood; /* if not, its text is passed through */
    LibraryCallList library_calls;
    Translation translation;
} Job;

typedef VEC(Job) JobList;

/* Analyses the jobs together, reports, and writes their outputs; none if any input is at fault. */
bool translate(Arena *arena, const Options *options, JobList *jobs);

#endif
