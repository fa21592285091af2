/* Compares a team with one rank inside a single call of a step, since a loop that is called once
 * has no other chance. This is for ordered steps, where nothing predicts whether the log will cost
 * more than the work that it frees. Any step can run as consecutive slices of its iterations. */
#ifndef PARCC_ITERMAP_AUDITION_H
#define PARCC_ITERMAP_AUDITION_H

#include "itermap/round.h"

/* Whether the call is of that kind, and long enough. One rank is `expected` to take so many
 * nanoseconds. */
bool parcc_audition_is_due(const struct parcc_call *call, double expected);
/* As parcc_rounds_run, but if the team proves slower, one rank finishes the call and becomes its
 * team. Returns the team's time over one rank's. */
double parcc_audition_run(struct parcc_call *call, double expected);

#endif
