/* Placing ranks on processors. parcc_node_meet pins; a rank that goes on to run the user's code
 * then loosens its pin, because threads and child processes inherit it. */
#ifndef PARCC_SHMDEV_PIN_H
#define PARCC_SHMDEV_PIN_H

#include "shmdev/os.h"

struct parcc_cpus {
    unsigned long words[64];
};

/* Adds the processors that the launcher and the cgroup allow this thread. */
void parcc_cpus_add_allowed(struct parcc_cpus *cpus);
void parcc_cpus_add(struct parcc_cpus *cpus, const struct parcc_cpus *more);
/* How many ranks can run at once on them, given the cgroup's quota. */
int parcc_cpus_capacity(const struct parcc_cpus *cpus);

/* Pins this thread to an allowed processor that no rank holds, or failing that no rank of this job:
 * a whole core before an SMT sibling, and this NUMA node before another. */
void parcc_pin(void);
/* Allows the launcher's processors again. The scheduler has no reason to move a busy thread. */
void parcc_pin_loosen(void);
/* Moves a loosened thread back to its processor if it has strayed. A few nanoseconds if not. */
void parcc_pin_return(void);

/* Lives in shared memory, zeroed at first. */
struct parcc_loan {
    int home; /* 1 + the borrower's own processor, while it has the lender's */
};

/* Moves a pinned thread of another rank to this one's processor, or returns false. The borrower
 * repays whenever it is idle, and the lender must end the loan by recalling it. */
bool parcc_pin_lend(struct parcc_loan *loan, int thread);
void parcc_pin_repay(const struct parcc_loan *loan);
void parcc_pin_recall(struct parcc_loan *loan, int thread);
/* Exchanges processors with such a thread for good, or returns false. */
bool parcc_pin_trade(int thread);

#endif
