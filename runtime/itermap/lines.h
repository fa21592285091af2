/* Gathers many small accesses, in any order and with repeats, as the lines that they touch. */
#ifndef PARCC_ITERMAP_LINES_H
#define PARCC_ITERMAP_LINES_H

#include "itermap/spans.h"

/* Empty when all but `shift` is zero. */
struct parcc_lines {
    int shift; /* a line is 1 << shift bytes */
    struct parcc_lines_page *slots, *last;
    unsigned long count, capacity;
};

void parcc_lines_mark(struct parcc_lines *lines, struct parcc_range range);
/* Adds the marked lines to a set, in order, and clears the marks. */
void parcc_lines_take(struct parcc_lines *lines, parcc_spans *set);

#endif
