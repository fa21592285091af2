/* Whether each iteration of a loop writes the elements of an array before it reads them. */
#ifndef PARCC_DEPENDENCE_COVERAGE_H
#define PARCC_DEPENDENCE_COVERAGE_H

#include "Dependence/table.h"

/* Whether each iteration may as well work on a copy of its own. If the array `is_live`, each must
 * also overwrite all that any other writes, so that the last one decides what is left in it.
 *
 * If `conditions` is given, the answer may rest on some that are added to it: a loop that fills n
 * elements covers a[n - 1] only if n > 0. */
bool coverage_allows_copies(Table *table, const Loop *loop, const Array *array, bool is_live,
                            ExprList *conditions);

#endif
