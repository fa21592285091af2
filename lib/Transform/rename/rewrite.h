/* One rewrite of one outermost loop, which runs the iterations [first, end). The new code may name
 * the table's invariants. Loops in it that keep the SourceLoop are candidates for splitting and for
 * further rewrites; the others stay on rank 0. */
#ifndef PARCC_TRANSFORM_RENAME_REWRITE_H
#define PARCC_TRANSFORM_RENAME_REWRITE_H

#include "IR/query.h"
#include "Transform/split.h"

typedef struct Rewrite {
    Arena *arena;
    Table *table;
    const Loop *loop;
    const Split *split; /* what private copies and reductions would solve */
    const Licence *licence;
    const char **hint; /* where to name a licence that is missing */

    Stmt *out;      /* the block that replaces the loop */
    Stmt *scratch;  /* allocations, for the start of the region */
    Var *counter;   /* equals the iteration's number at the top of the body */
    VarList starts; /* the value on entry of each induction among loop->scalars */
    int64_t toll;   /* a cost of each iteration that counting operations would miss */
    bool regroups;
} Rewrite;

/* Each returns the name of its technique, or NULL if it does not apply. */
const char *rewrite_extremum(Rewrite *r);
const char *rewrite_cut(Rewrite *r);
const char *rewrite_halo(Rewrite *r);
const char *rewrite_checkpoint(Rewrite *r);
const char *rewrite_distribute(Rewrite *r);
const char *rewrite_promote(Rewrite *r);
const char *rewrite_carry(Rewrite *r);
const char *rewrite_forward(Rewrite *r);
const char *rewrite_copy_in(Rewrite *r);

/* rewrite.c. Functions clone the bounds that they are given. */

Rewrite rewrite_begin(const Split *split, const Licence *licence, const char **hint);
/* Leaves the induction variables as the original does. */
void rewrite_finish(Rewrite *r);
/* a op b, on clones. */
Expr *rewrite_combine(const Rewrite *r, Op op, const Expr *a, const Expr *b);
Expr *rewrite_trips(const Rewrite *r);
/* A copy of the loop. Its accesses keep their notes. */
Stmt *rewrite_copy(const Rewrite *r);
/* Appends to `block` code that runs the iterations [lower, upper) of `copy`. `lower` must not be
 * past the loop's end, where the counter's type may end too. */
void rewrite_range(const Rewrite *r, Stmt *block, Stmt *copy, const Expr *lower, const Expr *upper);
/* Makes the body of `copy` start by setting `position` to the iteration's number less `bias`. */
void rewrite_number(const Rewrite *r, Stmt *copy, Var *position, const Expr *bias);
Var *rewrite_declare(Rewrite *r, const char *name, const Type *type);
/* A new variable that starts as `value`, which is evaluated only if there are iterations. */
Var *rewrite_preload(Rewrite *r, const char *name, Expr *value);
/* A pointer to `count` elements that all steps can reach. */
Var *rewrite_scratch(Rewrite *r, const char *name, const Type *element, const Expr *count);
Expr *rewrite_element(const Rewrite *r, Var *array, Var *index);
/* Whether the iterations depend on each other through `array`, whatever copies are made of it. */
bool rewrite_conflicts(const Rewrite *r, const Array *array);

/* An iteration of a loop over blocks of iterations. */
typedef struct Block {
    Stmt *body;
    Var *index;
    Expr *lower, *upper;
} Block;

/* Enough iterations to dwarf the cost of starting a block. Known at compile time, so the same at
 * every rank count. */
int64_t rewrite_block_size(const Rewrite *r);
Expr *rewrite_block_count(const Rewrite *r, int64_t size);
Block rewrite_blocks(Rewrite *r, int64_t size, bool may_split);

/* slice.c */

/* The statements of the loop that some values depend on. They read no memory that the loop has
 * written by then, and write none, so they can run ahead of the rest. */
typedef struct Slice {
    const Rewrite *rewrite;
    StmtList stmts;
    VarList vars; /* those that it assigns */
    bool failed;
} Slice;

/* The slice that counts the iterations. */
Slice slice_begin(const Rewrite *r);
void slice_add_variable(Slice *slice, Var *var);
/* Adds what is needed to reach `stmt` and to evaluate `expr` there. */
void slice_add_use(Slice *slice, const Stmt *stmt, const Expr *expr);
bool slice_has(const Slice *slice, const Stmt *stmt);
/* The variables of the slice that pass values from one iteration to the next, inductions aside. */
VarList slice_state(const Slice *slice);
/* Called for each statement of the original, before the copy of it, if any, is added to `block`. */
typedef void SliceHook(const Stmt *stmt, Stmt *block, void *data);
/* A copy of the loop with just the slice in it. `hook` may be NULL. */
Stmt *slice_extract(const Slice *slice, SliceHook *hook, void *data);
/* Whether `read` only ever sees what was in memory before the loop. */
bool slice_reads_old_value(const Rewrite *r, const Access *read);

/* scan.c */

/* Whether `value` is A * var + B, with A and B free of var, and may be regrouped as such. */
bool scan_is_linear(const Rewrite *r, const Expr *value, Var *var);
/* Whether the slice uses its state in nothing but such updates. */
bool scan_applies(const Slice *slice);
/* Emits code that stores in each of `saved` a state variable's value at the start of each block. */
void scan_blocks(Rewrite *r, const Slice *slice, int64_t size, VarList saved);

#endif
