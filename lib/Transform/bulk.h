/* Shares out the memcpy or memset of a time loop, which would otherwise bring a whole array to rank
 * 0 in each iteration. Private to this folder. */
#ifndef PARCC_TRANSFORM_BULK_H
#define PARCC_TRANSFORM_BULK_H

#include "Partition/step.h"

/* Code that can replace `stmt`, or NULL unless that is such a call, as normal_form_in_order leaves
 * it. */
Stmt *bulk_step(Table *table, Stmt *stmt);

#endif
