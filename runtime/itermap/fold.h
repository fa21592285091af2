/* Takes the panels out of some accesses, by folding the directory where they lie. */
#ifndef PARCC_ITERMAP_FOLD_H
#define PARCC_ITERMAP_FOLD_H

#include "itermap/directory.h"

/* Replaces both arguments with equivalents, which last until the next call. The new accesses are
 * ranges alone, and do to every period of a fold what they do to its first. */
void parcc_fold(const struct parcc_directory **directory, const struct parcc_access **accesses,
                long count);

#endif
