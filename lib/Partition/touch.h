/* What the iterations of a step touch, as sets. */
#ifndef PARCC_PARTITION_TOUCH_H
#define PARCC_PARTITION_TOUCH_H

#include "Partition/step.h"

/* Adds the accesses of the statements, if the table has them, to the step's; but not those to
 * arrays that belong to the nest. */
void touch_statements(Table *table, Step *step, StmtList stmts);

/* Notes that the step stands for `stmt`, directly inside `around`, which may be NULL. */
void touch_locate(Table *table, Step *step, Stmt *stmt, const Loop *around);

/* The elements that iterations [step->first, step->end) touch, in terms of what is known there. */
__isl_give isl_set *touch_elements(Table *table, const Step *step, const Touch *touch);

/* Whether more than the table knows decides if `access` is made, once `loop` has been reached. */
bool touch_is_conditional(const Access *access, const Loop *loop);

/* Whether a write replaces every byte of what it names. */
bool touch_fills(const Access *access);

/* Sets `covered` on those of `touches` that deserve it. One iteration of `loop` makes them all. */
void touch_cover(const Table *table, Touch *touches, size_t count, const Loop *loop);

/* Whether `access` is to a matrix, and to the same row in all iterations of `loop`. */
bool touch_stays_in_row(const Access *access, const Loop *loop);

/* Whether each row belongs to the same iteration in every call of the step. `outer` may be NULL, or
 * the counter of a generated loop around it. */
bool touch_keeps_rows(const Step *step, const Symbol *outer);

#endif
