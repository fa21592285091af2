/* Decides how the iterations of one loop, as it is written, can be shared out. Each dependence is
 * broken by the cheapest means that works:
 *
 *   1. a private copy, or a partial result, for each chunk;
 *   2. groups of iterations that stay together, or a guard that excludes the dependence;
 *   3. replay: the statements that carry it run on rank 0, in order, on operands that the others
 *      computed;
 *   4. a guard that measures the range that each iteration touches;
 *   5. a private copy after all, if the guard rehearses one iteration;
 *   6. an inspector, which finds the groups at run time. */
#ifndef PARCC_TRANSFORM_SPLIT_H
#define PARCC_TRANSFORM_SPLIT_H

#include "Dependence/coverage.h"
#include "Dependence/window.h"
#include "Partition/footprint.h"
#include "Partition/region.h"
#include "Partition/verdict.h"
#include "Transform/licence.h"

enum { FEW_TRIPS = 16 }; /* a loop no longer than this is short */

typedef enum CopyKind {
    COPY_DECLARED, /* declared anew in each iteration; nothing reads it afterwards */
    COPY_SCRATCH,  /* one for each chunk, but the last chunk works on the original */
    COPY_PARTIAL,  /* one for each chunk, which starts at zero and is then combined by `op` */
} CopyKind;

typedef struct Copy {
    Array *array;
    CopyKind kind;
    Op op;
    Coverage coverage;
    const Loop *scope; /* of COPY_DECLARED */
    Extent rehearsed;  /* what an iteration touches, if a rehearsal must find that out */
} Copy;

typedef VEC(Array *) ArrayList;
typedef VEC(Window) WindowList;

/* The state that replayed statements own, and those statements. */
typedef struct Replay {
    VarList scalars;
    AccessList accesses;
    ArrayList arrays; /* that those are to; other members of their elements may be free */
    StmtList units;
    ExprList logged; /* their operands that the kernel computes */
    Var *sum;        /* set if all that they do is add logged terms to this float or double */
} Replay;

typedef struct Split {
    Table *table;
    Loop *loop;
    VarList live; /* of the variables that it uses, those that later code may read */
    VEC(Copy) copies;
    Replay replay;
    Expr *period;
    ExprList conditions;
    ArrayList
        conflicting; /* with dependences that are left to replay or inspection, or to nothing */
    ArrayList measured, inspected;
    ArrayList rehearsed; /* some have copies; of the others, only the extent is wanted */
    WindowList windows;
    bool speculates; /* speculate.h */
    bool asserted;   /* a pragma vouches for dependences that could not be ruled out */
    bool regroups;   /* floating-point operations, under licence */
    bool weak;       /* it may well not pay, or not pass its guard: inner loops are worth a try */
    const char *summary, *hint, *warning;
} Split;

typedef VEC(Split) SplitList;

/* Changes nothing. Returns false on refusal, with `hint` and `warning` perhaps set. The table's
 * traps are left for the caller to deal with. */
bool split_plan(Table *table, Loop *loop, const Licence *licence, Split *split, Refusal *refusal);

/* Whether the loops inside have no use for regions of their own. */
bool split_is_sure(const Split *split);

/* Whether a loop directly inside splits well by copying a row table that stands in this one's way.
 */
bool split_copies_rows_inside(const Split *split, const Licence *licence);

/* The loop's dependence graph, each edge with what breaks it. */
EdgeList split_edges(const Split *split);

/* Turns the loop into a block with a STMT_SPLIT, and adds its costs to `region`. */
void split_apply(const Split *split, Region *region);

/* For the files that implement the above. */
void split_summarize(Split *split);
bool arrays_contain(const ArrayList *arrays, const Array *array);
bool accesses_contain(const AccessList *accesses, const Access *access);
/* Whether the table knows just which elements of `array` the loop touches. */
bool split_is_affine(const Split *split, const Array *array);
const Copy *split_copy_of(const Split *split, const Array *array);

#endif
