/* Each stage's table as text, for --dump. Small constant iteration spaces are listed in full. */
#ifndef PARCC_PARTITION_DUMP_H
#define PARCC_PARTITION_DUMP_H

#include "Dependence/table.h"
#include "Partition/verdict.h"

#include <stdio.h>

void dump_ir(FILE *file, Arena *arena, Location location, const Stmt *body);
void dump_table(FILE *file, Table *table);
/* These read the verdict's edges, trip count and period. */
void dump_dependences(FILE *file, const Verdict *verdict);
void dump_groups(FILE *file, const Verdict *verdict);
void dump_mapping(FILE *file, const Verdict *verdict, int ranks);

#endif
