/* A bug in parcc should cost the user speed, not the build. */
#ifndef PARCC_CRASH_H
#define PARCC_CRASH_H

#include <stdbool.h>

/* Arranges that a crash starts the command again. Returns true in that second attempt. */
bool crash_restart_on_failure(char **argv);

#endif
