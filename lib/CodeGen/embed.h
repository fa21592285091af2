/* The runtime as text, fit to follow a program that may have taken any of its names. */
#ifndef PARCC_CODEGEN_EMBED_H
#define PARCC_CODEGEN_EMBED_H

#include "CodeGen/splice.h"
#include "Support/strings.h"

typedef struct EmbeddedFile {
    const char *name, *text;
} EmbeddedFile;

/* The sources under runtime/, ending with a null name. The build generates it. */
extern const EmbeddedFile runtime_files[];

/* NULL if there is none of that name. */
const EmbeddedFile *embed_find(const EmbeddedFile *table, const char *name);

/* What generated code calls. */
const char *embed_interface(void);

/* Requires that the interface came earlier, and that none of the unit's macros is in force. */
void embed_runtime(GString *out, const Unit *unit, const SpliceOptions *options);

/* Keeps the unit's definitions of `write`, `link` and the like from capturing MPI's calls. */
void embed_hide_impostors(GString *out, const Unit *unit);

#endif
