/* A region is the code that replaces one source loop: rank 0 runs it, and shares out its steps. */
#ifndef PARCC_PARTITION_REGION_H
#define PARCC_PARTITION_REGION_H

#include "Partition/step.h"

/* A call of parcc_copy or parcc_fill. CodeGen defines its descriptor, and names `address`. */
typedef struct Bulk {
    Function *address;
    Location location;
} Bulk;

typedef VEC(Bulk) BulkList;

typedef struct Region {
    Table *table;
    const SourceLoop *source;
    Stmt *setup; /* runs before the guard, and has no effects but on its own variables */
    Stmt *body;
    BulkList bulks; /* in `body` */

    /* The part of the guard that describes `measured` arrays to `sink`, or NULL. */
    Stmt *measure;
    Var *sink;

    /* Longs, in terms of invariants and the variables of `setup`. */
    Expr *work;   /* of the original */
    Expr *serial; /* what rank 0 must do alone, splitting's own costs included */
    Expr *grain;  /* what one step takes off rank 0, in terms of invariants alone */

    bool across_nodes; /* of no use to a job that fits in one */
    bool improved;     /* faster than the original even on one rank */
    bool doubtful;     /* may well not pay, so the loops inside have regions too */
    bool required;     /* regroups floating-point operations, so it must run whatever the cost */
    bool speculative;  /* it may fail, and leave the work to the original after all */
} Region;

#endif
