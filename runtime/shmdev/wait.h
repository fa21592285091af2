/* Waiting for another rank: spin, then yield, then sleep on a futex.
 *
 *     struct parcc_wait wait = {0};                    __atomic_store_n(&ready, 1, RELEASE);
 *     while (!__atomic_load_n(&ready, ACQUIRE))        parcc_bell_ring(bell);
 *         parcc_wait_step(&wait, bell);
 *
 * Any number of ranks may wait at one bell, for any conditions. */
#ifndef PARCC_SHMDEV_WAIT_H
#define PARCC_SHMDEV_WAIT_H

#include "shmdev/os.h"

/* Lives in shared memory, zeroed at first. It is written only on the way to and from sleep. */
struct parcc_bell {
    unsigned ticket; /* odd while a rank may be asleep */
};

struct parcc_wait {
    long longest_sleep; /* in nanoseconds, or 0 for 50 ms */
    long began;
    unsigned steps, ticket;
};

/* Lets a little time pass. True if it slept: the moment for slower checks, such as liveness. */
bool parcc_wait_step(struct parcc_wait *wait, struct parcc_bell *bell);
/* Has the wait go on by sleeping, since the processor is needed. */
void parcc_wait_rest(struct parcc_wait *wait);
/* Says that ranks outnumber processors, so that spinning would only delay the rank waited for. */
void parcc_wait_crowded(void);
/* Takes that back, because the ranks without a processor will sleep. */
void parcc_wait_uncrowded(void);
bool parcc_wait_is_crowded(void);

/* Sleeps until the bell is next rung, and returns true, or for `nanoseconds`. */
bool parcc_bell_sleep(struct parcc_bell *bell, long nanoseconds);
void parcc_bell_wake(struct parcc_bell *bell);

/* Call after making a condition true. Costs one load unless a rank sleeps. */
static __inline__ __attribute__((__unused__)) void parcc_bell_ring(struct parcc_bell *bell)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__atomic_load_n(&bell->ticket, __ATOMIC_RELAXED) & 1)
        parcc_bell_wake(bell);
}

#endif
