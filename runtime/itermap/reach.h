/* Decides how far each call of a region reaches: the loop as written, rank 0's node, or all nodes.
 * It tests the guard on the way, and times the call whichever way it runs, to learn for the next.
 * The caller holds the runtime (region.h), except where noted. */
#ifndef PARCC_ITERMAP_REACH_H
#define PARCC_ITERMAP_REACH_H

#include "itermap/cost.h"
#include "itermap/spans.h"

/* A call that asks to enter its region. */
struct parcc_request {
    struct parcc_region *region;
    const void *context;
    const void *frames;          /* where the program's part of the stack starts */
    struct parcc_demand *demand; /* is completed from the footprint */
    parcc_spans *touched;        /* gets the footprint, unless the original runs */
    bool stays;                  /* a stay (stay.h) wants it on all nodes, if the guard allows */
};

/* On any thread: whether a short call may run as written without asking. */
bool parcc_reach_coasts(const struct parcc_region *region, double work);
/* One of the two reports must follow. */
enum parcc_reach parcc_reach_choose(const struct parcc_request *request);

/* What the steps of a region's call measured. */
struct parcc_experience {
    double work;        /* of those that were timed */
    long busy, merging; /* the time that all ranks spent in them */
    long excused;       /* time that later calls may not need again */
    bool typical;       /* no step was short of a rank, or on trial */
    bool abandoned;     /* by a speculative kernel */
};

void parcc_reach_report(const struct parcc_region *region, struct parcc_experience experience);

/* On any thread, after the loop has run as written: whether that has yet to be reported. */
bool parcc_reach_awaits_original(const struct parcc_region *region);
void parcc_reach_report_original(struct parcc_region *region);

#endif
