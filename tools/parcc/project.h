/* Which files to translate, with which flags, and where to. */
#ifndef PARCC_PROJECT_H
#define PARCC_PROJECT_H

#include "translate.h"

/* As opposed to an object, a library or assembly. */
bool project_is_source(const char *path);

/* One job, without an output, for each source on the command line or in the compilation database.
 * Returns false, having said why, if there is none. */
bool project_gather(Arena *arena, const Options *options, JobList *jobs);

/* Sends each job's output to `folder`, under the input's name. If two have one name, the outputs
 * keep the inputs' folders too. */
void project_place(Arena *arena, JobList *jobs, const char *folder);

/* The installed runtime library. */
const char *project_runtime_library(Arena *arena);

#endif
