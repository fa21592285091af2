/* The gate around the channel, and the duties of a rank that waits. */
#include "shmdev/mpi/device.h"

#include "shmdev/mpi/deputy.h"
#include "shmdev/pin.h"

enum {
    PROMPT_STEPS = 256, /* a wait this short, a few microseconds, has no other duties */
    MPI_PERIOD = 16,
    SUMMON_PERIOD = 256,
    SLEEP_NS = 250000 /* MPI rings no bell, so it must be polled */
};

static struct channel channel;
static MPI_Comm silent;
static bool crowded, awake;
static unsigned idle_polls;

bool device_open(const struct parcc_node *node, size_t eager_limit, MPI_Comm unused)
{
    queue_open(&channel.queue, node->rank, node->size, node->segments, node->segment_size);
    channel.eager_limit = eager_limit;
    channel_open(&channel);
    crowded = node->size > node->cores;
    silent = unused;
    return deputy_start(&channel);
}

long device_messages(void)
{
    return channel.messages;
}

void device_keep_awake(void)
{
    awake = !crowded;
}

void device_send(struct transfer *send)
{
    gate_enter();
    channel_send(&channel, send);
    gate_leave();
}

void device_receive(struct transfer *receive, struct transfer *claimed)
{
    gate_enter();
    if (claimed)
        channel_receive_claimed(&channel, receive, claimed);
    else
        channel_receive(&channel, receive);
    gate_leave();
}

void device_cancel(struct transfer *transfer)
{
    gate_enter();
    channel_cancel(&channel, transfer);
    gate_leave();
}

struct transfer *device_probe(const struct envelope *pattern, bool claim)
{
    gate_enter();
    struct transfer *message = channel_probe(&channel, pattern, claim);
    gate_leave();
    return message;
}

static bool progress(void)
{
    gate_enter();
    bool moved = channel_progress(&channel);
    gate_leave();
    return moved;
}

/* What this rank waits for may itself wait on MPI here, or on a peer that is elsewhere. */
static void attend(bool after_sleep)
{
    int found;
    if (++idle_polls % MPI_PERIOD == 0 || after_sleep || crowded)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, silent, &found, MPI_STATUS_IGNORE);
    if (idle_polls % SUMMON_PERIOD == 0 || after_sleep) {
        gate_enter();
        deputy_summon(&channel);
        gate_leave();
        parcc_pin_return();
    }
}

void device_poll(void)
{
    int rounds = 0;
    while (rounds < QUEUE_CELLS && progress())
        rounds++;
    attend(false);
    if (rounds == 0 && crowded)
        sched_yield();
}

void device_pause(struct parcc_wait *wait)
{
    if (progress()) {
        device_resume(wait);
        return;
    }
    wait->longest_sleep = SLEEP_NS;
    if (awake && wait->began)
        wait->began = parcc_os_nanoseconds();
    bool slept = parcc_wait_step(wait, &channel.queue.own->bell);
    if (wait->began) {
        atomic_store_explicit(&channel.queue.own->waiting, true, memory_order_relaxed);
        attend(slept);
    } else if (wait->steps > PROMPT_STEPS && wait->steps % MPI_PERIOD == 0) {
        attend(false);
    }
}

void device_resume(struct parcc_wait *wait)
{
    if (wait->began)
        atomic_store_explicit(&channel.queue.own->waiting, false, memory_order_relaxed);
    *wait = (struct parcc_wait){0};
}

void device_wait(const struct transfer *transfer)
{
    struct parcc_wait wait = {0};
    while (!transfer_is_done(transfer))
        device_pause(&wait);
    device_resume(&wait);
}
