/* The protocol. A message is a run of cells, which the receiver copies out while the sender copies
 * in:
 *
 *     short          EAGER DATA DATA ...
 *     long, or       OFFER        DATA DATA ...        OFFER RETRACT
 *     synchronous         ACCEPT                                    RETRACTED
 *
 * Runs to one peer do not interleave, and offers are filled in the order of their acceptance, so
 * DATA needs no address. Replies may come between the cells of a run, and so never wait for one. */
#include "shmdev/mpi/channel.h"

#include <stdlib.h>
#include <string.h>

enum kind { UNMATCHED, EAGER, DATA, OFFER, ACCEPT, RETRACT, RETRACTED };

struct conversation {
    struct fifo replies, sends; /* waiting to be put */
    struct fifo accepted;       /* receives whose data has not begun */
    struct transfer *arriving;  /* the one whose data has */
    int offers;                 /* put, and not yet answered */
    bool backlog;
};

static void fifo_clear(struct fifo *fifo)
{
    *fifo = (struct fifo){NULL, &fifo->first};
}

static void fifo_push(struct fifo *fifo, struct transfer *transfer)
{
    transfer->next = NULL;
    *fifo->end = transfer;
    fifo->end = &transfer->next;
}

static struct transfer *fifo_unlink(struct fifo *fifo, struct transfer **link)
{
    struct transfer *transfer = *link;
    if (transfer && !(*link = transfer->next))
        fifo->end = link;
    return transfer;
}

static bool fifo_remove(struct fifo *fifo, const struct transfer *transfer)
{
    struct transfer **link = &fifo->first;
    while (*link && *link != transfer)
        link = &(*link)->next;
    return fifo_unlink(fifo, link);
}

void channel_open(struct channel *channel)
{
    channel->conversations = must_allocate(channel->queue.size * sizeof *channel->conversations);
    for (int peer = 0; peer < channel->queue.size; peer++) {
        struct conversation *with = &channel->conversations[peer];
        *with = (struct conversation){0};
        fifo_clear(&with->replies);
        fifo_clear(&with->sends);
        fifo_clear(&with->accepted);
    }
    fifo_clear(&channel->posted);
    fifo_clear(&channel->unexpected);
}

void channel_close(struct channel *channel)
{
    free(channel->conversations);
    queue_close(&channel->queue);
}

/* The last access to a transfer: its owner, on another thread, may then free it. */
static void finish(struct transfer *transfer)
{
    atomic_store_explicit(&transfer->done, true, memory_order_release);
}

static void finish_cancelled(struct transfer *transfer)
{
    transfer->cancelled = true;
    finish(transfer);
}

/* Puts a transfer's remaining cells, and returns whether that was all. */
static bool put(struct channel *channel, struct transfer *transfer, bool *moved)
{
    struct envelope *envelope = &transfer->envelope;
    if (envelope->kind != EAGER && envelope->kind != DATA) {
        bool ok = queue_put(&channel->queue, transfer->peer, envelope, &transfer->offered,
                            sizeof(struct transfer *));
        *moved |= ok;
        return ok;
    }
    do {
        size_t length = PARCC_MIN(envelope->size - transfer->moved, QUEUE_PACKET);
        if (!queue_put(&channel->queue, transfer->peer, envelope, transfer->bytes + transfer->moved,
                       length))
            return false;
        *moved = true;
        envelope->kind = DATA;
        transfer->moved += length;
    } while (transfer->moved < envelope->size);
    return true;
}

static void after_put(struct conversation *with, struct transfer *transfer)
{
    switch (transfer->envelope.kind) {
    case DATA:
        finish(transfer);
        break;
    case OFFER:
        with->offers++;
        break;
    case ACCEPT:
        fifo_push(&with->accepted, transfer);
        break;
    default:
        free(transfer);
    }
}

static bool flush(struct channel *channel, int peer)
{
    struct conversation *with = &channel->conversations[peer];
    struct fifo *fifo;
    bool moved = false;
    while ((fifo = with->replies.first ? &with->replies : &with->sends)->first &&
           put(channel, fifo->first, &moved))
        after_put(with, fifo_unlink(fifo, &fifo->first));
    bool backlog = fifo->first;
    if (backlog != with->backlog) {
        with->backlog = backlog;
        channel->backlogs += backlog ? 1 : -1;
        atomic_store_explicit(&channel->queue.ports[peer].out->backlog, backlog,
                              memory_order_relaxed);
    }
    return moved;
}

static void reply(struct channel *channel, struct transfer *transfer, enum kind kind)
{
    int peer = transfer->peer;
    transfer->envelope.kind = kind;
    fifo_push(&channel->conversations[peer].replies, transfer);
    flush(channel, peer);
}

void channel_send(struct channel *channel, struct transfer *send)
{
    bool eager = !send->synchronous && send->envelope.size < channel->eager_limit;
    send->envelope.kind = eager ? EAGER : OFFER;
    send->offered = send;
    channel->messages++;
    fifo_push(&channel->conversations[send->peer].sends, send);
    flush(channel, send->peer);
}

/* Gives a receive its next bytes. */
static void absorb(struct channel *channel, struct transfer *receive, const char *bytes,
                   size_t length)
{
    size_t at = receive->moved;
    size_t kept = at < receive->capacity ? PARCC_MIN(length, receive->capacity - at) : 0;
    if (kept && !receive->combine)
        memcpy(receive->bytes + at, bytes, kept);
    else if (kept && receive->own_is_left)
        receive->combine(receive->bytes + at, receive->own + at, bytes, kept);
    else if (kept)
        receive->combine(receive->bytes + at, bytes, receive->own + at, kept);
    receive->moved += length;
    if (receive->moved < receive->envelope.size)
        channel->conversations[receive->peer].arriving = receive;
    else
        finish(receive);
}

static bool matches(const struct envelope *pattern, const struct envelope *message)
{
    return pattern->context == message->context &&
           (pattern->source == message->source || pattern->source == CHANNEL_ANY) &&
           (pattern->tag == message->tag || pattern->tag == CHANNEL_ANY);
}

struct transfer *channel_probe(struct channel *channel, const struct envelope *pattern, bool claim)
{
    struct transfer **link = &channel->unexpected.first;
    while (*link && !matches(pattern, &(*link)->envelope))
        link = &(*link)->next;
    return claim ? fifo_unlink(&channel->unexpected, link) : *link;
}

void channel_receive_claimed(struct channel *channel, struct transfer *receive,
                             struct transfer *message)
{
    receive->envelope = message->envelope;
    receive->peer = message->peer;
    receive->offered = message->offered;
    if (message->envelope.kind == OFFER)
        reply(channel, receive, ACCEPT);
    else
        absorb(channel, receive, message->bytes, message->moved);
    free(message);
}

void channel_receive(struct channel *channel, struct transfer *receive)
{
    struct transfer *message = channel_probe(channel, &receive->envelope, true);
    if (message)
        channel_receive_claimed(channel, receive, message);
    else
        fifo_push(&channel->posted, receive);
}

static struct transfer *new_transfer(size_t capacity)
{
    struct transfer *transfer = must_allocate(sizeof *transfer + capacity);
    *transfer = (struct transfer){.bytes = (char *)(transfer + 1), .capacity = capacity};
    return transfer;
}

void channel_cancel(struct channel *channel, struct transfer *transfer)
{
    enum kind kind = transfer->envelope.kind;
    if (transfer_is_done(transfer))
        return;
    if (kind == UNMATCHED
            ? fifo_remove(&channel->posted, transfer)
            : (kind == EAGER || kind == OFFER) &&
                  fifo_remove(&channel->conversations[transfer->peer].sends, transfer))
        finish_cancelled(transfer);
    else if (kind == OFFER) {
        struct transfer *note = new_transfer(0);
        note->peer = transfer->peer;
        note->offered = transfer;
        reply(channel, note, RETRACT);
    }
}

static struct transfer *token(const char *bytes)
{
    struct transfer *offered;
    memcpy(&offered, bytes, sizeof(struct transfer *));
    return offered;
}

/* A message begins: it goes to the first receive that it fits, or else waits in one of its own. */
static void greet(struct channel *channel, int peer, const struct cell *cell, const char *bytes)
{
    bool eager = cell->envelope.kind == EAGER;
    struct transfer **link = &channel->posted.first;
    while (*link && !matches(&(*link)->envelope, &cell->envelope))
        link = &(*link)->next;
    struct transfer *posted = fifo_unlink(&channel->posted, link);
    struct transfer *receive = posted ? posted : new_transfer(eager ? cell->envelope.size : 0);
    receive->envelope = cell->envelope;
    receive->peer = peer;
    receive->offered = eager ? NULL : token(bytes);
    if (!posted)
        fifo_push(&channel->unexpected, receive);
    if (eager)
        absorb(channel, receive, bytes, cell->length);
    else if (posted)
        reply(channel, receive, ACCEPT);
}

/* If the offer is no longer here, its acceptance is the answer. */
static void give_back(struct channel *channel, int peer, const struct transfer *offered)
{
    struct transfer **link = &channel->unexpected.first;
    while (*link && ((*link)->peer != peer || (*link)->offered != offered))
        link = &(*link)->next;
    if (*link)
        reply(channel, fifo_unlink(&channel->unexpected, link), RETRACTED);
}

static void take(struct channel *channel, int peer, const struct cell *cell)
{
    struct conversation *with = &channel->conversations[peer];
    const char *bytes = queue_bytes(&channel->queue, peer, cell);
    struct transfer *transfer = with->arriving;
    switch (cell->envelope.kind) {
    case EAGER:
    case OFFER:
        greet(channel, peer, cell, bytes);
        break;
    case DATA:
        with->arriving = NULL;
        absorb(channel, transfer ? transfer : fifo_unlink(&with->accepted, &with->accepted.first),
               bytes, cell->length);
        break;
    case ACCEPT:
        with->offers--;
        token(bytes)->envelope.kind = DATA;
        fifo_push(&with->sends, token(bytes));
        flush(channel, peer);
        break;
    case RETRACT:
        give_back(channel, peer, token(bytes));
        break;
    case RETRACTED:
        with->offers--;
        finish_cancelled(token(bytes));
    }
}

bool channel_progress(struct channel *channel)
{
    bool moved = false;
    for (int peer = 0; peer < channel->queue.size; peer++) {
        const struct cell *cell = queue_peek(&channel->queue, peer);
        if (cell) {
            take(channel, peer, cell);
            queue_pop(&channel->queue, peer);
            moved = true;
        }
        if (channel->backlogs && channel->conversations[peer].backlog)
            moved |= flush(channel, peer);
    }
    return moved;
}

/* A backlog for one peer may be for want of the packets that another holds. */
bool channel_depends_on(const struct channel *channel, int peer)
{
    const struct conversation *with = &channel->conversations[peer];
    return atomic_load_explicit(&channel->queue.ports[peer].in->backlog, memory_order_relaxed) ||
           ((channel->backlogs || with->offers || with->accepted.first) &&
            queue_is_unread(&channel->queue, peer));
}
