/* Static estimates of work, in simple operations, for the cost model. */
#ifndef PARCC_PARTITION_WORK_H
#define PARCC_PARTITION_WORK_H

#include "Dependence/table.h"

/* The work in `stmt`, a long, as a function of invariants and of the counters of the loops around
 * it. If `only` is given, just that in the statements it lists, plus `toll` for each one run. */
Expr *work_of(Table *table, Stmt *stmt, const StmtList *only, int64_t toll);
/* Likewise, but the `given` operands are computed elsewhere. */
Expr *work_given(Table *table, Stmt *stmt, const StmtList *only, int64_t toll, ExprList given);

/* `work` for an average iteration of `loop` and of the loops around it. */
Expr *work_average(Table *table, const Loop *loop, Expr *work);

/* What its region spends on calls, if `loop` becomes a step within other loops. */
Expr *work_of_calls(Table *table, const Loop *loop);

/* `work` for sizes that are typical of programs worth speeding up. */
double work_guess(const Expr *work);

/* Whether the iterations of `loop` may differ much in cost. */
bool work_is_uneven(Table *table, const Loop *loop);

#endif
