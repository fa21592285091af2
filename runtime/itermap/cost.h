/* The cost model asks two questions, and answers both by predicting first and measuring after:
 *
 *     reach.c   for each call of a region: the loop as written, rank 0's node, or all nodes?
 *     split.c   for each call of a step: how many ranks? (Across nodes, spread.c answers.)
 *
 * This file predicts the time of each answer, and choice.c picks one and learns from its calls.
 * A loop that is called only once cannot learn, so ration.c and audition.c bound what it can lose.
 *
 * There is a choice for each power of two of work, and all of a loop's sizes predict from the same
 * rate. Work is in operations, as the compiler counted them, and times are in nanoseconds. */
#ifndef PARCC_ITERMAP_COST_H
#define PARCC_ITERMAP_COST_H

#include "itermap/choice.h"
#include "itermap/support.h"

enum { PARCC_SIZES = 64 };

/* What is known of one region or step. Zeroed at first. */
struct parcc_model {
    double rate, merge_rate; /* time in kernels and in merges for a unit of work, or 0 */
    long plans;              /* a region's, so far: later ones share what the first had to pay */
    struct parcc_choice *choices[PARCC_SIZES];
};

/* Which choice serves calls with this much work. Does no floating-point arithmetic. */
static __inline__ __attribute__((__unused__)) int parcc_cost_size(double work)
{
    int64_t bits;
    memcpy(&bits, &work, sizeof bits);
    return (int)PARCC_MAX(PARCC_MIN((bits >> 52) - 1023, PARCC_SIZES - 1), 0);
}

/* As parcc_choice_coasts, for the choice of this size if there is one. On any thread. */
static __inline__ __attribute__((__unused__)) bool parcc_cost_coasts(struct parcc_model *model,
                                                                     double work)
{
    struct parcc_choice *choice =
        __atomic_load_n(&model->choices[parcc_cost_size(work)], __ATOMIC_ACQUIRE);
    return choice && parcc_choice_coasts(choice);
}

struct parcc_choice *parcc_cost_choice(struct parcc_model *model, double work);
/* Reports the time that all ranks together spent in kernels, and rank 0 in merges. */
void parcc_cost_observe(struct parcc_model *model, double work, long busy, long merging);
/* Time for a unit of work on one rank: measured if possible, else guessed from a region's flags. */
double parcc_cost_rate(const struct parcc_model *model, int flags);

/* What a call of a region needs. */
struct parcc_demand {
    double work, serial; /* as for parcc_enter */
    int flags;           /* the region's */
    long guard;          /* time */
    long declined;       /* time that its timed calls have run as written, so far */
    long bytes;          /* in its footprint, if there are other nodes */
    long staged_bytes;   /* of the footprint, outside shared memory */
    long saved_bytes;    /* for speculation */
    bool portable;       /* other ranks can run it */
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

/* The team that a way of a step's choice stands for: one rank, and then ever more of this node. */
struct parcc_team parcc_cost_team(int way);
struct parcc_team parcc_cost_widest_team(void);
/* Opens an epoch of a step's choice, for a call that does `work` of its region's demand. `setup` is
 * time that any team but the first would add. */
void parcc_cost_plan_step(const struct parcc_model *model, struct parcc_choice *choice,
                          const struct parcc_demand *demand, const struct parcc_step *step,
                          double work, double setup);
/* The work from which a second rank pays, or 0 if there is none. */
double parcc_cost_break_even(const struct parcc_model *model);

#endif
