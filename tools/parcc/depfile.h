/* Make rules that list what a translation read. */
#ifndef PARCC_DEPFILE_H
#define PARCC_DEPFILE_H

#include "Support/strings.h"

typedef struct Depfile {
    bool wanted;        /* -MD or -MMD */
    bool system;        /* -MD: list system headers too */
    bool phony;         /* -MP */
    const char *path;   /* -MF */
    StringList targets; /* -MT and -MQ, quoted for make */
} Depfile;

const char *depfile_quote(Arena *arena, const char *path);

/* Where the rule for `output` goes. */
const char *depfile_path(Arena *arena, const Depfile *depfile, const char *output);

/* `files` starts with the source. */
bool depfile_write(Arena *arena, const Depfile *depfile, const char *output,
                   const StringList *files);

#endif
