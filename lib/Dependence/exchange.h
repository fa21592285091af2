/* Tables of rows in which a time loop exchanges two pointers. Private to this folder. */
#ifndef PARCC_DEPENDENCE_EXCHANGE_H
#define PARCC_DEPENDENCE_EXCHANGE_H

#include "Dependence/table.h"

/* Whether the nest changes the table that `load` reads by one such exchange alone, outside its
 * inner loops, and not between `load` and `use`, an access to that row. Within an inner loop,
 * distinct subscripts then still name distinct rows. */
bool exchange_spares(const Table *table, const Access *load, const Access *use);

#endif
