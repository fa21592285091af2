/* The deputy's loop. */
#include "shmdev/mpi/deputy.h"

#include <linux/membarrier.h>

enum {
    PATIENCE = 200, /* idle polls, enough for a peer to answer */
    SLEEP_NS = 2000000000
};

struct deputy_gate deputy_gate;
static struct channel *served;

bool deputy_prepare(void)
{
    return PARCC_SYSCALL(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0;
}

void deputy_summon(const struct channel *channel)
{
    for (int peer = 0; peer < channel->queue.size; peer++) {
        struct segment *segment = channel->queue.ports[peer].segment;
        if (channel_depends_on(channel, peer) &&
            !atomic_load_explicit(&segment->waiting, memory_order_relaxed))
            parcc_bell_ring(&segment->deputy_bell);
    }
}

static void stand_in(void)
{
    for (int idle = 0; !atomic_load_explicit(&deputy_gate.rank_inside, memory_order_acquire);) {
        idle = channel_progress(served) ? 0 : idle + 1;
        if (idle == PATIENCE) {
            deputy_summon(served);
            break;
        }
    }
}

static void *serve(void *unused)
{
    for (;;) {
        if (!parcc_bell_sleep(&served->queue.own->deputy_bell, SLEEP_NS))
            continue;
        atomic_store(&deputy_gate.deputy_inside, true);
        if (PARCC_SYSCALL(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0)
            stand_in();
        atomic_store_explicit(&deputy_gate.deputy_inside, false, memory_order_release);
    }
    return unused;
}

bool deputy_start(struct channel *channel)
{
    served = channel;
    return parcc_os_thread(serve);
}
