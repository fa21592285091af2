/* The team and one rank take turns at a few slices, and each is judged by its quickest: waking,
 * cold caches and preemption can only add time. */
#include "itermap/audition.h"

#define AUDITION_SHORTEST_SLICE 6e4 /* nanoseconds for each rank */

enum {
    AUDITION_TURNS = 3,
    AUDITION_SLICES = 128, /* in a long call, for each rank */
    AUDITION_FEWEST_SLICES = 24
};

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
    return call->team.ranks > 1 &&
           (call->step->flags & (PARCC_ORDERED | PARCC_FIXED)) == PARCC_ORDERED &&
           audition_slice(call, expected) <= audition_count(call) / AUDITION_FEWEST_SLICES;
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
    if (!whole->outcome.abandoned)
        parcc_rounds_run(&part, expected * (double)count / (double)audition_count(whole));
    part.outcome.error_at = part.iterations.first; /* which a fused run does not note */
    parcc_outcome_follow(&whole->outcome, &part.outcome);
    whole->own_busy += part.own_busy;
    whole->merging += part.merging;
    return (double)PARCC_MAX(parcc_os_nanoseconds() - began, 1);
}

PARCC_SHARED double parcc_audition_run(struct parcc_call *call, double expected)
{
    struct parcc_call rest = *call;
    long slice = audition_slice(call, expected);
    double together = 0, alone = 0;
    int turn;
    for (turn = 0; turn < AUDITION_TURNS; turn++) {
        double team_time = audition_part(call, &rest, slice, call->team, expected);
        double own_time = audition_part(call, &rest, slice, PARCC_ONE_RANK, expected);
        together = turn ? PARCC_MIN(together, team_time) : team_time;
        alone = turn ? PARCC_MIN(alone, own_time) : own_time;
    }
    if (together > alone)
        call->team = PARCC_ONE_RANK;
    audition_part(call, &rest, audition_count(&rest), call->team, expected);
    return together / alone;
}
