/* A way through for C that gcc accepts and clang does not, such as nested functions. */
#ifndef PARCC_OPAQUE_H
#define PARCC_OPAQUE_H

#include "Frontend/frontend.h"

/* A unit with no functions, which says only what must be known to put the runtime after the text.
 * Returns NULL, silently, if gcc too rejects the file. */
Unit *opaque_unit(Arena *arena, const char *path, const char *text, size_t size,
                  const StringList *flags);

#endif
