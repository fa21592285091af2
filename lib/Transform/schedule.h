/* Reorders the statement instances of a nest for parallelism and locality. */
#ifndef PARCC_TRANSFORM_SCHEDULE_H
#define PARCC_TRANSFORM_SCHEDULE_H

#include "Partition/step.h"
#include "Transform/licence.h"

typedef struct Schedule {
    /* A normal-form block, with at least one STMT_SPLIT, that can replace the nest's body. Its free
     * variables are those of the nest and of invariant symbols; it leaves the nest's live-out
     * variables as the original does. */
    Stmt *body;
    const char *summary; /* a few words on what was done */
    Expr *grain;         /* as in Region */
} Schedule;

/* Has no body if it cannot, or if `splits_as_written` and reordering would gain nothing more. Never
 * changes the nest. */
Schedule schedule_nest(Table *table, const Licence *licence, bool splits_as_written);

#endif
