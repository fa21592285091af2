/* The files that a job writes: its translation, and perhaps a depfile. */
#ifndef PARCC_OUTPUT_H
#define PARCC_OUTPUT_H

#include "translate.h"

/* Refuses outputs that would overwrite anything that was read. */
bool output_check(Arena *arena, const Options *options, const JobList *jobs);

bool output_write(Arena *arena, const Options *options, const JobList *jobs, const Job *job);

#endif
