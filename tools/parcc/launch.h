/* --run and --check: translate, build and launch in one command. */
#ifndef PARCC_LAUNCH_H
#define PARCC_LAUNCH_H

#include "options.h"

/* Returns the status that parcc should end with: for --run, the program's. */
int launch(Arena *arena, const Options *options);

#endif
