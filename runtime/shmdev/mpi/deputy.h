/* Progress for a rank that is elsewhere.
 *
 * A peer may need this rank's channel to move while this rank blocks in any of MPI's several
 * hundred other functions. So each rank has a sleeping thread, its deputy, which that peer wakes.
 *
 * The rank and its deputy take turns at the channel by Dekker's flags. The deputy pays for both
 * fences with membarrier(2), which leaves the rank a plain store and a load. */
#ifndef PARCC_SHMDEV_MPI_DEPUTY_H
#define PARCC_SHMDEV_MPI_DEPUTY_H

#include "shmdev/mpi/channel.h"

#include <sched.h>

struct deputy_gate {
    atomic_bool rank_inside, deputy_inside;
};
extern struct deputy_gate deputy_gate;

/* False if the kernel lacks what is needed. Much faster while the process has one thread. */
bool deputy_prepare(void);
bool deputy_start(struct channel *channel);
/* Wakes the deputies of the peers that this rank depends on. Call inside the gate. */
void deputy_summon(const struct channel *channel);

static inline void gate_enter(void)
{
    atomic_store_explicit(&deputy_gate.rank_inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    while (atomic_load_explicit(&deputy_gate.deputy_inside, memory_order_acquire))
        sched_yield();
}

static inline void gate_leave(void)
{
    atomic_store_explicit(&deputy_gate.rank_inside, false, memory_order_release);
}

#endif
