/* Code that parcc does not see. */
#include <stdio.h>
#include <stdlib.h>

extern int cells;
extern double *now, *next;

void write_field(const char *name, const double *u, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i] * (i % 7);
    printf("%s %a\n", name, sum);
}

/* Changes all that the caller's loop might have taken to be fixed. */
float refine(float jolt)
{
    cells += 1000;
    now = realloc(now, cells * sizeof *now);
    free(next);
    next = calloc(cells, sizeof *next);
    for (int i = cells - 1000; i < cells; i++)
        now[i] = i % 3;
    return (float)(now[cells / 2] += jolt);
}

void apply(void (*action)(void))
{
    action();
}
