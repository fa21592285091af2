/* Chooses among a few ways of running the same loop, by predictions at first and then by the times
 * observed. Way 0 is the one that needs no other rank. Costs are in nanoseconds for a unit of work.
 *
 *     if (parcc_choice_coasts(choice))
 *         return run(0);
 *     if (!choice->open)
 *         parcc_choice_open(choice, predicted, count);
 *     run(choice->way);
 *     parcc_choice_report(choice, began, ended, work, typical);
 *
 * epoch    Consecutive calls in one way, long enough together to time well.
 * warming  The first epoch after a switch, which only moves data between caches and is not counted.
 * trial    An epoch for a way that is not the best. It is due when its expected loss is a small
 *          fraction of the time since that way last ran.
 * coasting Short calls in way 0 skip the clock for many epochs between two that are timed.
 * gap      The time between two calls. A way can slow the code there, by leaving its data in
 *          another core's cache. If gaps are steady, the shortest counts towards the way's cost. */
#ifndef PARCC_ITERMAP_CHOICE_H
#define PARCC_ITERMAP_CHOICE_H

#include <stdbool.h>

enum { PARCC_WAYS = 8 };

struct parcc_way {
    double time, work; /* recent history; no work if it was never measured */
    double gap;        /* the shortest of late */
    double waited;     /* time since it last ran */
    int trials;        /* since it last was the best for long */
};

/* The calls so far. */
struct parcc_epoch {
    long calls;
    double time, work;
    double gap, gaps; /* the shortest, and their sum */
};

/* Zeroed at first. */
struct parcc_choice {
    long coast;  /* calls left to coast */
    bool open;   /* an epoch is under way, so `way` stands and no predictions are needed */
    int way;     /* for the next call */
    double cost; /* expected of it */

    bool started, warm;
    double warming; /* time spent on it since the switch */
    long ended;     /* when the last call did, or 0 after coasting */
    struct parcc_epoch epoch;

    int best;
    double call, serving; /* its time for one call, and since it became the best */
    double unsteadiness;  /* by how much its gaps exceed their shortest, on average */
    struct parcc_way ways[PARCC_WAYS];
};

/* Whether a call may take way 0 without asking or reporting. Threads may race on the count, which
 * only changes when the next call is timed. */
static __inline__ __attribute__((__unused__)) bool parcc_choice_coasts(struct parcc_choice *choice)
{
    long coast = __atomic_load_n(&choice->coast, __ATOMIC_RELAXED);
    if (coast > 0)
        __atomic_store_n(&choice->coast, coast - 1, __ATOMIC_RELAXED);
    return coast > 0;
}

/* Opens an epoch. A negative prediction rules a way out. */
void parcc_choice_open(struct parcc_choice *choice, const double *predicted, int count);
/* Counts time for which the loop ran in none of these ways towards their trials. */
void parcc_choice_wait(struct parcc_choice *choice, double time);
/* Ends the epoch: a call was moved to way 0 and took `time`, being `slowdown` times slower in
 * `choice->way`. */
void parcc_choice_overrule(struct parcc_choice *choice, double time, double work, double slowdown);
/* Reports a call made in `choice->way`. One that is not `typical`, as when a rank had yet to wake,
 * prolongs the warming. */
void parcc_choice_report(struct parcc_choice *choice, long began, long ended, double work,
                         bool typical);

#endif
