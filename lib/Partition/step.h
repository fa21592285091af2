/* A step is one loop whose iterations are shared out. Rank 0 runs the code around it, and goes on
 * only when every iteration is done. */
#ifndef PARCC_PARTITION_STEP_H
#define PARCC_PARTITION_STEP_H

#include "Dependence/table.h"

/* Some instances of an access. */
typedef struct Touch {
    Access *access;
    isl_set *elements; /* the table's (table_keep), in terms of any symbols */
    bool home;         /* made by `merge` */
    bool perhaps;      /* may not be made at all */
    bool adopted;      /* a write that may be skipped, whose elements no other iteration writes */
    bool covered;      /* a conditional write, whose elements are written on the other paths too */
    bool inspected;    /* made by `inspector` too */
    bool followed;     /* reported by `follower` */
} Touch;

/* An opaque symbol that rank 0 can compute before a step, like the row of a pivot. */
typedef struct Held {
    Symbol *symbol;
    Expr *value;
} Held;

/* The part [first, end) of the positions `counter` that one call of a kernel runs. */
typedef struct Share {
    Symbol *counter, *first, *end;
} Share;

/* Memory that the table does not describe, such as what the region made with parcc_scratch. */
typedef struct Stretch {
    Expr *start, *bytes;
    int mode; /* PARCC_READ and its fellows */
} Stretch;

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
    VEC(Stretch) stretches;
    Stmt *follower;         /* may be NULL: reports what iterations [first, end) touch indirectly */
    bool follows_variables; /* it reads memory that is not constant */

    /* What is known where the step stands. */
    const Loop *around; /* the counters of this loop and of those around it, unless it is NULL */
    VEC(Held) held;
    isl_set *reached; /* the table's; holds the values of all symbols there */

    /* If it has a counter, a second parallel dimension. Rank 0 sets its bounds before the step. */
    Share across;

    Expr *work;  /* a double: operations in all iterations; NULL if each is surely worth sending */
    bool recent; /* the kernel may see the results of merges so far */
    bool speculative; /* the kernel may give up */
    bool uneven;      /* iterations differ in cost */
    bool sliding;     /* its bounds move from call to call, but each iteration keeps its rows */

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
