/* The cost model. A region chooses between the original loop, rank 0's node and all nodes; within
 * what its region allows, a step chooses a team. Both learn separately for each size of call, and
 * what they have measured at one size predicts the others. Times are in nanoseconds. */
#ifndef PARCC_ITERMAP_COST_H
#define PARCC_ITERMAP_COST_H

#include "itermap/choice.h"
#include "itermap/support.h"

enum { PARCC_SIZES = 64 };

/* What is known of one region or step. Zeroed at first. */
struct parcc_model {
    double rate, merge_rate; /* time in kernels and in merges for a unit of work, or 0 */
    long plans;              /* a region's, so far */
    struct parcc_choice *choices[PARCC_SIZES];
};

/* Which choice serves calls with this much work. Does no floating-point arithmetic. */
static __inline__ __attribute__((__unused__)) int parcc_cost_size(double work)
{
    int64_t bits;
    memcpy(&bits, &work, sizeof bits);
    return (int)PARCC_MAX(PARCC_MIN((bits >> 52) - 1023, PARCC_SIZES - 1), 0);
}

struct parcc_choice *parcc_cost_choice(struct parcc_model *model, double work);
void parcc_cost_observe(struct parcc_model *model, double work, long busy, long merging);
/* Time for a unit of work on one rank: measured if possible, else guessed from a region's flags. */
double parcc_cost_rate(const struct parcc_model *model, int flags);

/* What a region's call will need besides computing. */
struct parcc_demand {
    double work, serial;
    int flags;         /* the region's */
    long guard;        /* time */
    long bytes;        /* in its footprint */
    long staged_bytes; /* of those, outside shared memory */
    bool portable;     /* other ranks can run it */
};

enum parcc_reach { PARCC_ORIGINAL, PARCC_NODE, PARCC_CLUSTER };

/* Opens an epoch of a region's choice, whose ways are the enumerators above. */
void parcc_cost_plan_region(struct parcc_model *model, struct parcc_choice *choice,
                            const struct parcc_demand *demand);

struct parcc_team {
    int members; /* of rank 0's crew */
    int sites;   /* nodes, rank 0's included */
    int ranks;
};

#define PARCC_ONE_RANK ((struct parcc_team){1, 1, 1})

/* The team that a way of a step's choice stands for. */
struct parcc_team parcc_cost_team(int way);
struct parcc_team parcc_cost_widest_team(void);
/* Opens an epoch of a step's choice. One rank can run it `fused`; `setup` is time that any team but
 * the first would add. */
void parcc_cost_plan_step(const struct parcc_model *model, struct parcc_choice *choice,
                          const struct parcc_demand *demand, double work, bool fused, double setup);
/* The work from which a second rank pays, or 0 if there is none. */
double parcc_cost_break_even(const struct parcc_model *model);

#endif
