/* What became of each source loop, for reports. */
#ifndef PARCC_PARTITION_VERDICT_H
#define PARCC_PARTITION_VERDICT_H

#include "Dependence/edge.h"
#include "IR/refusal.h"

typedef enum Outcome {
    OUTCOME_SPLIT,      /* its iterations, perhaps reordered, are shared out */
    OUTCOME_AROUND,     /* runs in order, inside a region, around loops that split */
    OUTCOME_INSIDE,     /* runs as part of an enclosing loop's region */
    OUTCOME_SEQUENTIAL, /* stays as written */
} Outcome;

typedef struct Verdict {
    const SourceLoop *loop;
    Outcome outcome;
    const char *summary; /* how it splits: "independent iterations; reduction of sum" */
    Refusal refusal;     /* why it does not */
    const char *hint;    /* an option that would make it faster, or NULL */
    const char *warning; /* a pragma that was proved false, or NULL */
    EdgeList edges;      /* carried by this loop; filled on request */
    int64_t trips;       /* -1 if known only at run time */
    int64_t period;      /* groups are iterations this far apart; 0 if free, -1 if it varies */
    bool inspected;      /* groups are found at run time */
    bool reordered;      /* its steps are not its own iterations */
    bool uneven;         /* chunks are handed out on demand, not as one block for each rank */
    bool is_driven;      /* it has a driver, which keeps its data on other nodes */
} Verdict;

typedef VEC(Verdict *) VerdictList;

/* Copies all that `verdict` points to into `arena`. */
void verdict_move(Verdict *verdict, Arena *arena);

#endif
