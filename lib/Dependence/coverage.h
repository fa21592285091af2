/* Whether each iteration of a loop writes the elements of an array before it reads them. */
#ifndef PARCC_DEPENDENCE_COVERAGE_H
#define PARCC_DEPENDENCE_COVERAGE_H

#include "Dependence/table.h"

/* Who may read what the loop leaves in an array. */
typedef enum Readers {
    READERS_NONE,
    READERS_LATER_RUNS /* of the same loop */,
    READERS_ANY
} Readers;

/* What it takes for a copy of an array to stand in for it. */
typedef struct Coverage {
    /* For the guard: a loop that fills n elements covers a[n - 1] only if n > 0. */
    ExprList conditions;
    /* NULL, or elements that the loop may read but never writes, like x[0] in
     * `for (i = 1; i < n; i++) x[i] = f(x[i - 1])`. A copy must start with their values. The set is
     * the table's, bounded, and in terms of invariants. */
    isl_set *boundary;
    /* The array must end as the last iteration leaves it; each overwrites all that others write. */
    bool is_live;
} Coverage;

/* Whether each iteration may as well work on a copy of its own. */
bool coverage_allows_copies(Table *table, const Loop *loop, const Array *array, Readers readers,
                            Coverage *coverage);

/* Whether every read in `loop` is sure to be of an element that its iteration has written. */
bool coverage_is_complete(Table *table, const Loop *loop, const Array *array);

#endif
