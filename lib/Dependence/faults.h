/* A hoisted load never faults. Where the loop's own might, the loop must run as written. */
#ifndef PARCC_DEPENDENCE_FAULTS_H
#define PARCC_DEPENDENCE_FAULTS_H

#include "Dependence/table.h"

/* Adds to the table's conditions that each hoisted load is readable, or else unused. */
void faults_keep(Table *table);

#endif
