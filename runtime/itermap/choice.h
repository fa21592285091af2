/* Chooses among a few ways of running the same loop, by predictions at first and then by the times
 * observed. Way 0 is the one that needs no other rank. Costs are in nanoseconds for a unit of work.
 *
 * Calls are grouped into epochs, long enough to time well. The first epoch after a switch only
 * warms the caches. The cheapest way is used until another has waited so long that a trial of it
 * would lose a small fraction of the time since the last.
 *
 * A way can also slow the code between calls, by leaving its data in another core's cache. Where
 * that code takes a steady time, the shortest gap between calls counts towards a way's cost. */
#ifndef PARCC_ITERMAP_CHOICE_H
#define PARCC_ITERMAP_CHOICE_H

#include <stdbool.h>

enum { PARCC_WAYS = 8 };

struct parcc_way {
    double time, work; /* recent history; no work if it was never measured */
    double gap;        /* the shortest of late */
    double waited;     /* time since it last ran */
    int trials;        /* since it last served for long */
};

/* Zeroed at first. */
struct parcc_choice {
    long coast;  /* calls left to coast */
    bool open;   /* an epoch is under way, so `way` stands and no predictions are needed */
    int way;     /* for the next call */
    double cost; /* expected of it */

    int best;
    bool started, warm;
    long calls, ended;    /* in the epoch, and when the last did, or 0 after coasting */
    double gap, gaps;     /* the epoch's shortest, and their sum */
    double unsteadiness;  /* by how much the best way's gaps exceed its shortest, for each call */
    double warming;       /* time spent on it since the switch */
    double time, work;    /* of the epoch */
    double call, serving; /* the best way's time for one call, and since it became the best */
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
/* Ends the epoch: a call was moved to way 0 and took `time`, being `slowdown` times slower in
 * `choice->way`. */
void parcc_choice_overrule(struct parcc_choice *choice, double time, double work, double slowdown);
/* Reports a call made in `choice->way`. One that is not `typical`, as when a rank had yet to wake,
 * prolongs the warming. */
void parcc_choice_report(struct parcc_choice *choice, long began, long ended, double work,
                         bool typical);

#endif
