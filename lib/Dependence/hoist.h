/* Prepares a nest for analysis.
 *
 * Guarantees that no scalar has its address taken, and that strings, function addresses and the
 * values that the nest seems only to read from fixed addresses (`grid->width`) are variables:
 * invariant symbols, defined by what they replace. The guard makes sure that nothing writes them.
 */
#ifndef PARCC_DEPENDENCE_HOIST_H
#define PARCC_DEPENDENCE_HOIST_H

#include "Dependence/table.h"

void hoist_invariants(Table *table);
/* Just its first part, for a nest that is not to be analysed: makes arrays of the addressed
 * scalars, and fills in the lists of variables. */
void hoist_variables(Table *table);

/* Whether the nest uses a pointer in any other way than `pointer->member`. */
bool hoist_is_indexed(const Table *table, const Var *pointer);

#endif
