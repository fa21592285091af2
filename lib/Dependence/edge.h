/* The dependence graph, as reports show it. */
#ifndef PARCC_DEPENDENCE_EDGE_H
#define PARCC_DEPENDENCE_EDGE_H

#include "IR/ir.h"

/* Between two accesses or two uses of a scalar. */
typedef struct Edge {
    const char *kind; /* "flow", "anti", "output" or "input" */
    const char *source, *sink;
    Location source_location, sink_location;
    const char *distance;  /* in iterations of the loop: "1", "k", or "*" if it varies */
    const char *broken_by; /* "privatization", "reduction"...; NULL if it remains */
} Edge;

typedef VEC(Edge) EdgeList;

#endif
