/* Lanes and packet pools. */
#include "shmdev/mpi/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct cell) == 64, "a cell is one cache line");

void *must_allocate(size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory) {
        fprintf(stderr, "parcc shmdev: no memory for %zu bytes\n", size);
        abort();
    }
    return memory;
}

size_t queue_segment_size(int ranks)
{
    return sizeof(struct segment) + ranks * sizeof(struct lane);
}

void queue_open(struct queue *queue, int rank, int size, char *segments, size_t stride)
{
    queue->size = size;
    queue->own = (struct segment *)(segments + rank * stride);
    queue->ports = must_allocate(size * sizeof *queue->ports);
    for (int peer = 0; peer < size; peer++) {
        struct segment *segment = (struct segment *)(segments + peer * stride);
        queue->ports[peer] = (struct port){
            .segment = segment, .in = &queue->own->lanes[peer], .out = &segment->lanes[rank]};
    }
    for (queue->free_count = 0; queue->free_count < QUEUE_PACKETS; queue->free_count++)
        queue->free_packets[queue->free_count] = (uint16_t)queue->free_count;
}

void queue_close(struct queue *queue)
{
    free(queue->ports);
}

/* Done only on running out, since it takes a cache line from the peer. */
static void reclaim(struct queue *queue, struct port *port)
{
    if (port->reclaimed == port->sent)
        return;
    unsigned consumed = atomic_load_explicit(&port->out->consumed, memory_order_acquire);
    for (; port->reclaimed != consumed; port->reclaimed++) {
        uint16_t packet = port->lent[port->reclaimed % QUEUE_CELLS];
        if (packet != QUEUE_PACKETS)
            queue->free_packets[queue->free_count++] = packet;
    }
}

static bool has_cell(struct queue *queue, struct port *port)
{
    if (port->sent - port->reclaimed == QUEUE_CELLS)
        reclaim(queue, port);
    return port->sent - port->reclaimed < QUEUE_CELLS;
}

static bool has_packet(struct queue *queue)
{
    if (queue->free_count == 0)
        for (int peer = 0; peer < queue->size; peer++)
            reclaim(queue, &queue->ports[peer]);
    return queue->free_count > 0;
}

/* The last reader still has the packet in its cache. A string move overwrites whole lines without
 * fetching them first, and memcpy would use one only for longer copies. */
static void fill_packet(char *packet, const void *bytes, size_t length)
{
#if defined __x86_64__ && !defined __SANITIZE_THREAD__
    if (length >= 512) {
        __asm__ volatile("rep movsb" : "+D"(packet), "+S"(bytes), "+c"(length) : : "memory");
        return;
    }
#endif
    memcpy(packet, bytes, length);
}

bool queue_put(struct queue *queue, int peer, const struct envelope *envelope, const void *bytes,
               size_t length)
{
    struct port *port = &queue->ports[peer];
    bool is_inline = length <= QUEUE_INLINE;
    if (!has_cell(queue, port) || !(is_inline || has_packet(queue)))
        return false;
    struct cell *cell = &port->out->cells[port->sent % QUEUE_CELLS];
    uint16_t packet = is_inline ? QUEUE_PACKETS : queue->free_packets[--queue->free_count];
    port->lent[port->sent % QUEUE_CELLS] = packet;
    if (!is_inline)
        fill_packet(queue->own->packets[packet], bytes, length);
    else if (length > 0)
        memcpy(cell->bytes, bytes, length);
    cell->envelope = *envelope;
    cell->length = (uint16_t)length;
    cell->packet = packet;
    atomic_store_explicit(&cell->sequence, ++port->sent, memory_order_release);
    parcc_bell_ring(&port->segment->bell);
    return true;
}

bool queue_is_unread(const struct queue *queue, int peer)
{
    const struct port *port = &queue->ports[peer];
    return port->sent != atomic_load_explicit(&port->out->consumed, memory_order_relaxed);
}

const char *queue_bytes(const struct queue *queue, int peer, const struct cell *cell)
{
    return cell->length <= QUEUE_INLINE ? cell->bytes
                                        : queue->ports[peer].segment->packets[cell->packet];
}

void queue_pop(struct queue *queue, int peer)
{
    struct port *port = &queue->ports[peer];
    atomic_store_explicit(&port->in->consumed, ++port->received, memory_order_release);
    parcc_bell_ring(&port->segment->bell);
}
