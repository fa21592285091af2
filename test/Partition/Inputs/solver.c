/* The steps of project.c. */
#include "solver.h"

void relax(struct field *to, const struct field *from)
{
    int m = from->columns;
    for (int i = 1; i < from->rows - 1; i++) // moves 600000
        for (int j = 0; j < m; j++)
            to->data[i * m + j] = (from->data[(i - 1) * m + j] + from->data[(i + 1) * m + j]) / 2;
}

void advance(struct field *now, struct field *next)
{
    struct field old = *now;
    relax(next, now);
    *now = *next;
    *next = old;
}
