/* Rewrites a loop that does not split well into a sequence of loops that do, analysing the result
 * again after each rewrite. Values are computed by the same operations as before, except that
 * scans regroup integers, and floating-point numbers under licence. */
#ifndef PARCC_TRANSFORM_RENAME_H
#define PARCC_TRANSFORM_RENAME_H

#include "Transform/split.h"

typedef struct Renaming {
    Region *region; /* NULL if nothing was gained; otherwise it has a new table, to be freed */
    const char *techniques, *summary;
    const char *hint; /* an option that would gain more, or NULL */
} Renaming;

/* `split` is the plan for the nest's own loop, which was refused unless it `splits`. Leaves that
 * nest as it is. */
Renaming rename_nest(const Split *split, bool splits, const Licence *licence);

/* Rewrites the inner loops that search for an index alone, so that they are reductions. Returns
 * `table` if there are none. Otherwise it changes the nest, and returns a new table or NULL. */
Table *rename_searches(Table *table, const Licence *licence);

#endif
