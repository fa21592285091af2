/* Queues between the ranks of a node. Each ordered pair has a lane: a ring of cache-line cells with
 * one writer and one reader. A few bytes travel in the cell, and more in a packet from the sender's
 * own pool, to which it returns when the cell has been consumed. Nothing is locked, and every cache
 * line has one writer. */
#ifndef PARCC_SHMDEV_MPI_QUEUE_H
#define PARCC_SHMDEV_MPI_QUEUE_H

#include "shmdev/wait.h"

#include <stdatomic.h>

enum {
    QUEUE_APART = 128, /* processors fetch cache lines in pairs */
    QUEUE_CELLS = 64,
    QUEUE_INLINE = 32,
    QUEUE_PACKET = 32 << 10,
    QUEUE_PACKETS = 64
};

/* Opaque to the queue. */
struct envelope {
    uint32_t kind, context;
    int32_t source, tag;
    uint64_t size;
};

struct cell {
    atomic_uint sequence; /* 1 for a lane's first cell, and so on; written last */
    uint16_t length, packet;
    struct envelope envelope;
    char bytes[QUEUE_INLINE];
};

struct lane {
    _Alignas(QUEUE_APART) struct cell cells[QUEUE_CELLS];
    _Alignas(QUEUE_APART) atomic_uint consumed;
    _Alignas(QUEUE_APART) atomic_bool backlog; /* the sender has more than it could put */
};

struct segment {
    _Alignas(QUEUE_APART) struct parcc_bell bell;
    _Alignas(QUEUE_APART) struct parcc_bell deputy_bell; /* see deputy.h */
    atomic_bool waiting;
    /* The padding spreads short packets over the sets of a cache. */
    _Alignas(QUEUE_APART) char packets[QUEUE_PACKETS][QUEUE_PACKET + 5 * QUEUE_APART];
    struct lane lanes[]; /* to this rank, by sender */
};

/* One rank's private view of its two lanes with a peer. */
struct port {
    struct segment *segment;
    struct lane *in, *out;
    unsigned received, sent, reclaimed;
    uint16_t lent[QUEUE_CELLS]; /* the packet of each cell in flight, or QUEUE_PACKETS */
};

struct queue {
    int size;
    struct segment *own;
    struct port *ports;
    unsigned free_count;
    uint16_t free_packets[QUEUE_PACKETS];
};

size_t queue_segment_size(int ranks);
/* `segments` holds a zeroed segment for each rank, `stride` bytes apart. */
void queue_open(struct queue *queue, int rank, int size, char *segments, size_t stride);
void queue_close(struct queue *queue);

/* Sends at most QUEUE_PACKET bytes. False if the lane is full or the pool is empty. */
bool queue_put(struct queue *queue, int peer, const struct envelope *envelope, const void *bytes,
               size_t length);
/* Whether the peer has yet to consume something from this rank. */
bool queue_is_unread(const struct queue *queue, int peer);

/* The oldest cell from a peer, or null. It and its bytes last until queue_pop. */
static inline const struct cell *queue_peek(const struct queue *queue, int peer)
{
    const struct port *port = &queue->ports[peer];
    const struct cell *cell = &port->in->cells[port->received % QUEUE_CELLS];
    unsigned sequence = atomic_load_explicit(&cell->sequence, memory_order_acquire);
    return sequence == port->received + 1 ? cell : NULL;
}

const char *queue_bytes(const struct queue *queue, int peer, const struct cell *cell);
void queue_pop(struct queue *queue, int peer);

/* Like malloc, but failure ends the job: a message cannot be left half delivered. */
void *must_allocate(size_t size);

#endif
