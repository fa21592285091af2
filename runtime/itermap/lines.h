/* Gathers many small reads, in any order and with repeats, as the cache lines that they touch. */
#ifndef PARCC_ITERMAP_LINES_H
#define PARCC_ITERMAP_LINES_H

#include "itermap/spans.h"

void parcc_lines_mark(struct parcc_range range);
/* Adds the marked lines to a set, in order, and clears the marks. */
void parcc_lines_take(parcc_spans *set);

#endif
