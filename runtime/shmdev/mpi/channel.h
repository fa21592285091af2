/* Messages of bytes over the queues, matched and ordered as MPI requires. This layer never calls
 * MPI, and never blocks. One thread at a time may use a channel. */
#ifndef PARCC_SHMDEV_MPI_CHANNEL_H
#define PARCC_SHMDEV_MPI_CHANNEL_H

#include "shmdev/mpi/queue.h"

enum { CHANNEL_ANY = -1 }; /* as a receive's source or tag */

/* out[i] = left[i] op right[i], over `size` bytes. `out` may be either operand. */
typedef void combine_fn(void *out, const void *left, const void *right, size_t size);

/* A send or a receive. The caller zeroes it, fills in the first part, and keeps it until done. */
struct transfer {
    /* A receive has no size, and gets the envelope of the message that it matches. */
    struct envelope envelope;
    char *bytes;
    int peer;         /* send: the destination's rank on the node */
    bool synchronous; /* send: not done before it is matched */
    bool own_is_left; /* receive: the place of `own` among the operands */
    size_t capacity;  /* receive: bytes beyond this are dropped */
    /* Receive, optional: what arrives is combined with `own` on its way into `bytes`. */
    combine_fn *combine;
    const char *own;

    atomic_bool done;
    bool cancelled;
    size_t moved;
    struct transfer *offered; /* the send, at its address in the sender */
    struct transfer *next;
};

struct fifo {
    struct transfer *first, **end;
};

struct channel {
    struct queue queue;
    struct conversation *conversations; /* by peer */
    struct fifo posted, unexpected;
    size_t eager_limit; /* a message this long, or longer, waits for its receive */
    int backlogs;       /* peers for which something is waiting to be put */
    long messages;      /* sent so far */
};

/* The caller opens the queue, and sets the limit. */
void channel_open(struct channel *channel);
void channel_close(struct channel *channel);

void channel_send(struct channel *channel, struct transfer *send);
void channel_receive(struct channel *channel, struct transfer *receive);
/* Makes sure that a transfer will be done without a partner, if it has none yet. */
void channel_cancel(struct channel *channel, struct transfer *transfer);

/* The first unmatched message that fits a pattern, or null. Only its envelope may be read. If it is
 * claimed, no receive matches it, and it must be passed to channel_receive_claimed. */
struct transfer *channel_probe(struct channel *channel, const struct envelope *pattern, bool claim);
void channel_receive_claimed(struct channel *channel, struct transfer *receive,
                             struct transfer *message);

/* Puts what it can, and takes one cell from each peer: so a message stays in its lane, and is
 * copied once less, if the caller stops before it. True if anything moved. */
bool channel_progress(struct channel *channel);
/* Whether something of this rank's may be held up until the peer calls channel_progress. */
bool channel_depends_on(const struct channel *channel, int peer);

static inline bool transfer_is_done(const struct transfer *transfer)
{
    return atomic_load_explicit(&transfer->done, memory_order_acquire);
}

#endif
