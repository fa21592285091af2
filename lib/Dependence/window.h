/* A window is a guess at where an iteration's unknown subscripts will stay: in the part of the
 * array that it has filled, or else in its own row.
 *
 *     for (v = 0; v < n; v++) seen[v] = 0;  ...  seen[next[e]] = 1;       seen[0, n)
 *     list[i * width + count[i]++] = j;                                   list[i][0, width)
 *
 * Nothing proves it, so the kernel must check it (Transform/speculate.h). */
#ifndef PARCC_DEPENDENCE_WINDOW_H
#define PARCC_DEPENDENCE_WINDOW_H

#include "Dependence/bounds.h"

typedef struct Window {
    Array *array;
    Box box;             /* in terms of invariants and the loop's counter */
    AccessList confined; /* those that are not known to stay in it... */
    VEC(Access) before;  /* ...as they were */
} Window;

/* If there is a likely guess, changes the table to take it for granted. */
bool window_assume(Table *table, const Loop *loop, Array *array, Window *window);
void window_retract(const Window *window);

#endif
