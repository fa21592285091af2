/* Puts the loops that stay sequential into the profile. */
#ifndef PARCC_CODEGEN_TIMERS_H
#define PARCC_CODEGEN_TIMERS_H

#include "CodeGen/splice.h"
#include "Partition/verdict.h"

void timers_add(Arena *arena, const VerdictList *verdicts, Generated *generated);

#endif
