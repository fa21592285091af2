/* isl sets and functions of parameters as IR. A context is what is known of the parameters. */
#ifndef PARCC_TRANSFORM_SCHEDULE_FORMULA_H
#define PARCC_TRANSFORM_SCHEDULE_FORMULA_H

#include "Transform/schedule/model.h"

/* The integers [first, end), provided that `guard` holds. */
typedef struct Interval {
    Expr *guard; /* NULL if the context implies it */
    Expr *first, *end;
    isl_set *points; /* the same as a set */
} Interval;

/* An interval that holds the one-dimensional `values`. If `tight`, it starts and ends with one. */
Interval interval_around(Model *model, __isl_take isl_set *values, __isl_keep isl_set *context,
                         bool tight);
/* Zero unless the guard holds. */
Expr *interval_length(Arena *arena, Interval interval);

/* NULL if the context implies `condition`. */
Expr *formula_condition(Table *table, __isl_take isl_set *condition, __isl_keep isl_set *context);
/* A coordinate of the only point in `point`. The context must imply that there is one. */
Expr *formula_coordinate(Table *table, __isl_keep isl_set *point, int dim,
                         __isl_keep isl_set *context);

/* { [v] : v = first } or, with an `end`, { [v] : first <= v < end } */
__isl_give isl_set *line_span(const Symbol *first, const Symbol *end);
/* The parameters for which the one-dimensional `values` spread over at least `length`. */
__isl_give isl_set *line_reaches(__isl_take isl_set *values, int length);
/* The one-dimensional `values`, and all that lies between them. */
__isl_give isl_set *line_filled(__isl_take isl_set *values);
/* The values of one dimension. */
__isl_give isl_set *line_projection(__isl_take isl_set *set, int dim);

#endif
