/* Rewrites and estimates of scalar code that clear the way for vectorization. All work in place, on
 * blocks in which no scalar has its address taken. */
#ifndef PARCC_TRANSFORM_VECTORIZE_SCALAR_H
#define PARCC_TRANSFORM_VECTORIZE_SCALAR_H

#include "IR/query.h"

/* webs.c: gives each connected set of assignments and reads a variable of its own, and drops the
 * assignments that nothing reads. Only for scalars that `block` declares. */
void webs_split(Arena *arena, Stmt *block);

/* scope.c: flattens blocks, and declares each scalar as late and as deep as it can be. */
void scope_narrow(Arena *arena, Stmt *block);
/* Replaces the scalars that only name an address or a sum by what they stand for. */
void scope_propagate(Arena *arena, Stmt *block);
/* An ExprRewriter that folds a node whose operands have changed. */
Expr *scope_fold(Expr *expr, void *arena);
/* Folds constants, and the branches that they decide. */
void scope_simplify(Arena *arena, Stmt *stmt);
/* Like ir_substitute, but folds what becomes constant. */
void scope_substitute(Arena *arena, Stmt *stmt, const Var *var, const Expr *value);
/* Empties a block and returns what it held. */
StmtList scope_take(Stmt *block);

typedef struct Counter {
    Var *var;
    Expr *end; /* a long that the loop does not change */
} Counter;

/* trips.c: the counter of a loop like `for (; var < end; var++)`; `var` is NULL for any other. */
Counter trips_counter(Arena *arena, Stmt *loop);
/* How often its condition lets it run, negative for never; NULL unless that is sure. */
Expr *trips_exact(Arena *arena, Stmt *loop);
bool trips_has_inner_loop(Arena *arena, Stmt *loop);
/* Withdraws the loops in code that seldom runs from vectorization. */
void trips_keep_scalar(Arena *arena, Stmt *stmt);
/* The value that `var` has on reaching block[index], if the block says. */
Expr *trips_start(Arena *arena, const Stmt *block, size_t index, const Var *var);
/* Puts those values into `expr`, for the variables that the loop block[index] assigns. */
Expr *trips_on_entry(Arena *arena, const Stmt *block, size_t index, Expr *expr);
/* Whether the values that the loop compares are the same as longs. */
bool trips_fit_long(Arena *arena, const Stmt *loop);
/* How often the condition of the loop block[index] lets it run, or -1 if that is no constant. */
int64_t trips_constant(Arena *arena, const Stmt *block, size_t index);
/* Unrolls short constant loops completely. Returns whether there were any. */
bool trips_unroll(Arena *arena, Stmt *block);

/* structure.c: leaves if and while as the only control flow, and no operand that may trap evaluated
 * conditionally. Adds to `lockstep` counters that all lanes still in their loop advance together.
 */
void structure_control(Arena *arena, Stmt *loop_body, VarList *lockstep);
/* Makes each `continue` a goto, so that more can be put after the body. */
void structure_name_continue(Arena *arena, Stmt *loop_body);
/* Where both branches of an if end by storing to the same place, stores once, after the if. */
void structure_merge_stores(Arena *arena, Stmt *block);
bool structure_may_trap(const Expr *expr);

/* promote.c: keeps the memory whose address a loop does not change in scalars. Memory that is only
 * touched conditionally is included if its address depends on one of `worthwhile`. */
void promote_memory(Arena *arena, Stmt *block, const VarList *worthwhile);
/* The loads that `block` surely makes, of memory that `loop` around it does not write, at addresses
 * that change within the loop by `counter` alone. */
ExprList promote_steady_loads(Arena *arena, Stmt *loop, Stmt *block, const Var *counter);
/* Makes the loads of a block that repeat an earlier load or store use a scalar instead. */
void promote_repeats(Arena *arena, Stmt *block);

/* logs.c */
void logs_reserve(Arena *arena, Stmt *block);
bool logs_is_append(const Expr *expr);

/* regroup.c: for the floating sums that the outermost loops of `body` carry. */
void regroup_sums(Arena *arena, Stmt *body);

/* interior.c: returns the loop over the interior, or NULL if `loop` has no edges. */
Stmt *interior_split(Arena *arena, Stmt *loop);

/* threshold.c: returns whether it has made two loops of `loop`. */
bool threshold_split(Arena *arena, Stmt *loop);

/* coalesce.c: joins a loop with its inner loop, if both are independent. If `may_test`, it may keep
 * the original as well, for when a test of the strides fails. */
void coalesce_loops(Arena *arena, Stmt *loop, bool may_test);

/* cost.c: roughly the issue slots that one run takes, for scalar and vector code alike. */
double cost_of(const Stmt *stmt);
double cost_trips(const Stmt *loop);
/* Sets the frequency of each loop whose trip count is constant or can be guessed. */
void cost_note_trips(Arena *arena, Stmt *block);

#define FREQUENCY_RARE 0.02

#endif
