/* Running other programs, MPI's among them. */
#ifndef PARCC_PROCESS_H
#define PARCC_PROCESS_H

#include "Support/strings.h"

typedef struct Process {
    StringList words;
    const char *file;           /* what to execute; words.at[0] if NULL */
    StringList environment;     /* NAME=VALUE, on top of ours */
    const char *in, *out, *err; /* files for its standard streams; ours if NULL */
} Process;

enum { STATUS_NOT_STARTED = 127, STATUS_SIGNAL = 128 };

/* Returns the status as a shell reports it. A request to end parcc goes to the process instead, so
 * that the caller can clean up. */
int process_run(Arena *arena, const Process *process);

/* The MPI compiler, $MPICC or mpicc, and the launcher that belongs to it. */
const char *mpi_compiler(void);
const char *mpi_launcher(Arena *arena);

#endif
