/* Takes the panels out of some accesses, by folding the directory where they lie. */
#ifndef PARCC_ITERMAP_FOLD_H
#define PARCC_ITERMAP_FOLD_H

#include "itermap/directory.h"

/* Where some accesses lie. Folds begin and end at the edges of segments there. */
struct parcc_stretch {
    struct parcc_range range;
    long first_fold, end_fold;
};

/* Returns equivalent accesses, which last until the next call. They are ranges alone, and do to
 * every period of a fold what they do to its first. The map keeps its meaning. */
const struct parcc_access *parcc_fold(struct parcc_directory *directory,
                                      const struct parcc_access *accesses, long count,
                                      struct parcc_stretch *stretch);

#endif
