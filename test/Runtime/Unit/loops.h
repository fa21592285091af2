/* Loops outlined by hand, as the compiler would, for testing and timing the runtime on its own.
 * Each function behaves like its sequential loop. With `loops_sequential` set it is that loop. */
#ifndef PARCC_TEST_LOOPS_H
#define PARCC_TEST_LOOPS_H

#include <stdbool.h>

extern bool loops_sequential;
/* How many calls have run as regions. */
extern _Atomic long loops_entered;

/* y[i] += a * x[i] */
void loops_axpy(long n, double a, const double *x, double *y);
/* y[i] = x[i] > 0 ? x[i] : y[i], whose box overshoots y by `slack` elements on each side. */
void loops_keep_positive(long n, const char *x, char *y, long slack);
/* One region of steps between random parts of x and y, n bytes each, in either direction. Some
 * steps write every byte of their part, and some are loops_keep_positive. */
void loops_shuffle(long n, int steps, char *x, char *y);
/* y[i] = log(x[i]) */
void loops_log(long n, const double *x, double *y);
/* y[i] = 1000 / x[i] */
void loops_divide(long n, const int *x, int *y);
/* The sum of sin(x[i]), in order. */
double loops_ordered_sum(long n, const double *x);
/* The sum of x[i] * x[i], in order. */
double loops_norm(long n, const double *x);
/* The sum of x[i], in fixed blocks. */
double loops_blocked_sum(long n, const double *x);
/* y[i] = y[i - distance] / 2 + i */
void loops_recurrence(long n, long distance, double *y);
/* y[to[i]] = y[to[i]] / 2 + y[from[i]], where y has m elements. Counts inspections. */
void loops_scatter(long n, const int *to, const int *from, long m, double *y);
extern long loops_inspections;
/* y[i] is a sum of i terms. */
void loops_triangle(long n, double *y);
/* Five-point relaxations between two n by n grids, in one region. Every `poke` steps, if that is
 * not 0, rank 0 moves heat from one cell to another. */
void loops_relax(long n, long steps, long poke, double *a, double *b);
/* One such relaxation between tables of rows. */
void loops_relax_rows(long n, double *const *from, double *const *to);
/* y[i] is the sum over all j of 1 / (1 + (x[i] - x[j])^2), by way of a scratch copy of x. */
void loops_pairs(long n, const double *x, double *y);

#endif
