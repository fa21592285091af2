/* The function that rank 0 runs for a region: it computes the invariants, asks the runtime whether
 * to go on, and runs the code around the steps. Private to this folder. */
#ifndef PARCC_CODEGEN_RUN_H
#define PARCC_CODEGEN_RUN_H

#include "CodeGen/outline.h"
#include "CodeGen/site.h"

typedef struct Run {
    Outline *outline;
    Stmt *entry; /* up to the guard */
    Expr *work, *serial;
    Gate gate; /* for the site, if it can tell; then `entry` does not */
} Run;

/* Before the context is laid out. */
Run run_prepare(Globals *globals, Outline *outline);
/* After it, and before outline_print: replaces each STMT_SPLIT of the outline's body by a call. */
void run_call_steps(Outline *outline);
/* After outline_print. */
void run_print(const Run *run);

#endif
