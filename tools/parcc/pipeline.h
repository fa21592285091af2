/* The passes, in order, over every loop of a unit. */
#ifndef PARCC_PIPELINE_H
#define PARCC_PIPELINE_H

#include "CodeGen/splice.h"
#include "Partition/verdict.h"

#include <stdio.h>

typedef enum Dump {
    DUMP_IR = 1,
    DUMP_IST = 2,
    DUMP_DEPS = 4,
    DUMP_GROUPS = 8,
    DUMP_MAPPING = 16,
} Dump;

typedef struct PipelineOptions {
    bool reassociate;
    bool want_edges;
    unsigned dumps; /* a set of Dump */
    int dump_ranks; /* for DUMP_MAPPING */
    FILE *dump_file;
} PipelineOptions;

typedef struct Translation {
    VerdictList verdicts; /* one for each loop in the unit's own text, in source order */
    Generated generated;
} Translation;

Translation pipeline_run(Arena *arena, const Unit *unit, const PipelineOptions *options);

#endif
