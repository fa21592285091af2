/* Threads stand for ranks, so that ThreadSanitizer sees both ends of every queue. In each round all
 * send to all, in every protocol, more than the lanes and pools hold. */
#include "check.h"

#include "shmdev/mpi/channel.h"

#include <pthread.h>
#include <sched.h>

enum { RANKS = 3, ROUNDS = 6, MESSAGES = 100, TRANSFERS = RANKS * MESSAGES, NEVER_RECEIVED = 999 };

static char *segments;
static size_t stride;
static atomic_int finished;

static size_t size_of(int round, int from, int to, int tag)
{
    uint64_t seed = ((round * RANKS + from) * RANKS + to) * MESSAGES + tag;
    draw(&seed, 2);
    return draw_size(&seed, 18);
}

static void send(struct channel *channel, struct transfer *transfer, int from, int to, int tag,
                 size_t size)
{
    *transfer = (struct transfer){.envelope = {.source = from, .tag = tag, .size = size},
                                  .bytes = memset(must_allocate(size), from + tag, size),
                                  .peer = to,
                                  .synchronous = tag % 3 == 0};
    channel_send(channel, transfer);
}

static void await(struct channel *channel, const struct transfer *transfer)
{
    while (!transfer_is_done(transfer))
        if (!channel_progress(channel))
            sched_yield();
}

/* Receives take any tag, so it is the order of arrival that is checked. */
static void run_round(struct channel *channel, int rank, int round)
{
    struct transfer sends[TRANSFERS], receives[TRANSFERS];
    for (int i = 0; i < TRANSFERS; i++)
        send(channel, &sends[i], rank, i % RANKS, i / RANKS,
             size_of(round, rank, i % RANKS, i / RANKS));
    for (int i = 0; i < TRANSFERS; i++) {
        size_t size = size_of(round, i % RANKS, rank, i / RANKS);
        receives[i] = (struct transfer){.envelope = {.source = i % RANKS, .tag = CHANNEL_ANY},
                                        .bytes = must_allocate(size),
                                        .capacity = size};
        channel_receive(channel, &receives[i]);
        for (int polls = 0; polls < round; polls++)
            channel_progress(channel);
    }
    for (int i = 0; i < TRANSFERS; i++) {
        const struct transfer *got = &receives[i];
        await(channel, got);
        CHECK(got->envelope.tag == i / RANKS && got->envelope.size == got->capacity);
        CHECK(filled(got->bytes, got->capacity, (char)(i % RANKS + i / RANKS)));
        free(got->bytes);
    }
    for (int i = 0; i < TRANSFERS; i++) {
        await(channel, &sends[i]);
        free(sends[i].bytes);
    }
}

static void *run_rank(void *argument)
{
    int rank = *(int *)argument;
    struct channel channel = {.eager_limit = 100000};
    struct transfer unwanted;
    queue_open(&channel.queue, rank, RANKS, segments, stride);
    channel_open(&channel);
    for (int round = 0; round < ROUNDS; round++)
        run_round(&channel, rank, round);
    send(&channel, &unwanted, rank, (rank + 1) % RANKS, NEVER_RECEIVED, 8);
    channel_cancel(&channel, &unwanted);
    await(&channel, &unwanted);
    CHECK(unwanted.cancelled);
    free(unwanted.bytes);
    for (finished++; finished < RANKS; sched_yield())
        channel_progress(&channel);
    CHECK(!channel.unexpected.first);
    channel_close(&channel);
    return NULL;
}

int main(void)
{
    pthread_t threads[RANKS];
    int ranks[RANKS];
    stride = queue_segment_size(RANKS);
    CHECK((segments = parcc_os_map(0, RANKS * stride, -1, 0)));
    for (int rank = 0; rank < RANKS; rank++) {
        ranks[rank] = rank;
        CHECK(pthread_create(&threads[rank], NULL, run_rank, &ranks[rank]) == 0);
    }
    for (int rank = 0; rank < RANKS; rank++)
        CHECK(pthread_join(threads[rank], NULL) == 0);
    return 0;
}
