/* Two kinds of step can lose much by splitting. Logging may cost more than the work that it frees,
 * and iterations that are dealt out a few at a time share cache lines. */
#include "itermap/audition.h"

#define AUDITION_SHORTEST_SLICE 6e4 /* nanoseconds */
#define AUDITION_MARGIN 1.1

enum { AUDITION_SLICES = 128 /* for each rank */, AUDITION_FEWEST_SLICES = 16, AUDITION_TRIES = 2 };

static long audition_count(const struct parcc_call *call)
{
    return call->iterations.end - call->iterations.first;
}

/* In iterations. */
static long audition_slice(const struct parcc_call *call, double expected)
{
    long count = audition_count(call), ranks = call->team.ranks;
    double share = PARCC_MAX(1.0 / AUDITION_SLICES / (double)ranks,
                             AUDITION_SHORTEST_SLICE / expected * (double)ranks);
    return PARCC_MAX((long)(PARCC_MIN(share, 1) * (double)count), ranks);
}

PARCC_SHARED bool parcc_audition_is_due(const struct parcc_call *call, double expected)
{
    bool logs = call->step->flags & PARCC_ORDERED;
    long slice;
    if (call->team.ranks == 1 || !(logs || call->period) || call->step->inspector ||
        (call->step->flags & PARCC_FIXED))
        return false;
    slice = audition_slice(call, expected);
    return slice <= audition_count(call) / AUDITION_FEWEST_SLICES && call->period <= slice / 2 &&
           call->period >= -slice / 2;
}

/* Runs the first `count` iterations that are left in `rest`, and adds what they did to `whole`.
 * Returns the time. */
static double audition_part(struct parcc_call *whole, struct parcc_call *rest, long count,
                            struct parcc_team team, double expected)
{
    struct parcc_call part = *rest;
    long began = parcc_os_nanoseconds();
    part.team = team;
    part.iterations.end = rest->iterations.first += count;
    parcc_rounds_run(&part, expected * (double)count / (double)audition_count(whole));
    if (part.outcome.error)
        whole->outcome.error = part.outcome.error;
    whole->outcome.raised |= part.outcome.raised;
    whole->outcome.busy += part.outcome.busy;
    whole->outcome.ranks = PARCC_MAX(whole->outcome.ranks, part.outcome.ranks);
    whole->own_busy += part.own_busy;
    whole->merging += part.merging;
    return (double)PARCC_MAX(parcc_os_nanoseconds() - began, 1);
}

/* The team's first slice wakes it. It has several tries, and the benefit of the doubt. */
PARCC_SHARED double parcc_audition_run(struct parcc_call *call, double expected)
{
    const struct parcc_team one = {1, 1, 1};
    struct parcc_call rest = *call;
    long slice = audition_slice(call, expected), tries;
    double together = audition_part(call, &rest, slice, call->team, expected);
    double alone = audition_part(call, &rest, slice, one, expected);
    for (tries = 0; tries < AUDITION_TRIES && together > AUDITION_MARGIN * alone; tries++) {
        double again = audition_part(call, &rest, slice, call->team, expected);
        together = PARCC_MIN(together, again);
    }
    if (together > AUDITION_MARGIN * alone)
        call->team = one;
    audition_part(call, &rest, audition_count(&rest), call->team, expected);
    return together / alone;
}
