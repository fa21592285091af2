/* One sweep over all of a matrix whose rows the rest of the nest tells apart:
 *
 *     for (k = 0; k < n * m; k++) a[k] = 0;     memset(a, 0, n * m * sizeof *a);     a[i * m + j]
 *
 * Taken for one long row, it would overlap the others, and the guard would fail. Private to this
 * folder. */
#ifndef PARCC_DEPENDENCE_FLAT_H
#define PARCC_DEPENDENCE_FLAT_H

#include "Dependence/table.h"

/* If `count` elements seem to be several rows of `length`, returns how many, and has the guard
 * check that. Otherwise NULL. */
Expr *flat_count_rows(Table *table, Expr *count, Term length);

/* Makes each such loop of the nest two, over rows and over columns. Returns whether there were any,
 * in which case the table is out of date. */
bool flat_split_loops(Table *table);

#endif
