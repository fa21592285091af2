/* The dependence cone of a stencil: in the plane of rows and levels, no dependence moves further
 * across the rows than it rises. So all rows can start at once, and diamonds tile the plane. */
#ifndef PARCC_TRANSFORM_SCHEDULE_CONE_H
#define PARCC_TRANSFORM_SCHEDULE_CONE_H

#include "Transform/schedule/part.h"

typedef struct Cone {
    const Part *part;   /* whose dependences it holds */
    const Axis *rows;   /* a subscript of all that an instance writes: each element has one row */
    const Axis *levels; /* a multiple of the outermost counter, plus a constant for each atom */
} Cone;

/* NULL unless the outermost loop of `part`, a strongly connected component, has such a cone. */
const Cone *cone_find(const Part *part);

/* levels + side * (rows - center), for a `side` of 1 or -1. No dependence goes down along it. */
Axis *cone_edge(const Cone *cone, int side, const Symbol *center);

#endif
