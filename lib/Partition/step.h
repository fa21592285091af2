/* A step is one loop whose iterations are shared out. Rank 0 runs the code around it, and goes on
 * only when every iteration is done. */
#ifndef PARCC_PARTITION_STEP_H
#define PARCC_PARTITION_STEP_H

#include "Dependence/table.h"

/* Some instances of an access. */
typedef struct Touch {
    Access *access;
    /* A subset of its statement's table_domain, which the table frees (table_keep). Parameters are
     * the step's counter, and symbols whose variables are in scope at the step. */
    isl_set *instances;
    bool home;      /* made by `merge` */
    bool perhaps;   /* may not be made at all */
    bool inspected; /* made by `inspector` too */
} Touch;

/* Memory that the region made for itself with parcc_scratch. */
typedef struct Temporary {
    Var *pointer;
    Expr *bytes;
    bool written;
} Temporary;

struct Step {
    Location location; /* of the source loop that it stands for */
    Expr *lower, *upper;

    /* Runs the iterations [first, end), two longs. It gets copies of its free scalars, so what it
     * assigns to them is lost. Arrays that it declares are its own. Without a kernel, the step only
     * announces `touches` that rank 0 is about to make. */
    Var *first, *end;
    Stmt *kernel;

    /* The accesses that iteration `counter` makes. */
    Symbol *counter;
    VEC(Touch) touches;
    VEC(Temporary) temporaries;

    Expr *work;  /* a double: operations in all iterations; NULL if each is surely worth sending */
    bool uneven; /* iterations differ in cost */

    /* Results that pass through the log (runtime/itermap/abi.h): the kernel appends to `log`, and
     * rank 0 runs `merge` for each chunk in order. Both may be NULL. */
    Var *log;
    Var *cursor, *log_end; /* the bytes that `merge` reads */
    Stmt *merge;
    Stmt *fused;       /* may be NULL: kernel and merge in one, for when rank 0 runs a step alone */
    bool ordered;      /* the log grows with every iteration */
    bool fixed_chunks; /* the result depends on where chunks end */

    /* Groups: at most one of these. */
    Expr *period; /* iterations a multiple of this long apart must stay together, unless it is 0 */
    Var *inspection;
    Stmt *inspector; /* reports the addresses that iterations [first, end) may conflict on */
};

#endif
