/* Point-to-point and broadcast transfers. MPI's own waits spin, which starves the other ranks when
 * cores are short, so everything is started without blocking and then polled. MPI's default error
 * handler ends the job. */
#include "itermap/link.h"

#include "shmdev/wait.h"

enum { LINK_MESSAGE_TAG, LINK_DATA_TAG, LINK_GREETING_TAG };
#ifndef PARCC_LINK_LARGEST
#define PARCC_LINK_LARGEST (1L << 30) /* bytes in one transfer, since MPI counts in ints */
#endif
#define LINK_FIRST_PART (256L << 10)
#define LINK_LONGEST_SLEEP 2000000L

static MPI_Comm link_sites;
static int link_self, link_count;
static long link_drowsiness = 1;
static PARCC_VECTOR(MPI_Request) link_requests;

PARCC_SHARED void parcc_link_open(MPI_Comm sites)
{
    link_sites = sites;
    if (sites != MPI_COMM_NULL) {
        MPI_Comm_rank(sites, &link_self);
        MPI_Comm_size(sites, &link_count);
    }
}

PARCC_SHARED int parcc_link_self(void)
{
    return link_self;
}

PARCC_SHARED int parcc_link_sites(void)
{
    return link_count;
}

PARCC_SHARED void parcc_link_doze(void)
{
    link_drowsiness = 16;
}

/* Nobody rings this bell. Sleeps grow with the wait, so they add only a fraction to it. */
static void link_pause(struct parcc_wait *waiting)
{
    static struct parcc_bell bell;
    if (waiting->ticket)
        waiting->longest_sleep =
            PARCC_MIN((parcc_os_nanoseconds() - waiting->began) / 64, LINK_LONGEST_SLEEP) *
            link_drowsiness;
    parcc_wait_step(waiting, &bell);
}

static void link_complete(int count, MPI_Request *requests, MPI_Status *statuses)
{
    struct parcc_wait waiting = {0};
    int done;
    for (MPI_Testall(count, requests, &done, statuses); !done;
         MPI_Testall(count, requests, &done, statuses))
        link_pause(&waiting);
}

PARCC_SHARED void parcc_link_await(MPI_Request *request)
{
    MPI_Status status;
    link_complete(1, request, &status);
}

PARCC_SHARED void parcc_link_broadcast(void *bytes, int size, MPI_Comm ranks)
{
    MPI_Request request;
    MPI_Ibcast(bytes, size, MPI_BYTE, 0, ranks, &request);
    parcc_link_await(&request);
}

PARCC_SHARED void parcc_link_wait(void)
{
    static PARCC_VECTOR(MPI_Status) statuses;
    if (link_requests.count == 0)
        return;
    PARCC_RESERVE(statuses, link_requests.count);
    link_complete((int)link_requests.count, link_requests.items, statuses.items);
    link_requests.count = 0;
}

PARCC_SHARED void parcc_link_greet_all(void)
{
    int rank, size;
    link_drowsiness = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (rank = 0; rank < size; rank++) {
        MPI_Irecv(NULL, 0, MPI_BYTE, rank, LINK_GREETING_TAG, MPI_COMM_WORLD,
                  PARCC_PUSH(link_requests));
        MPI_Isend(NULL, 0, MPI_BYTE, rank, LINK_GREETING_TAG, MPI_COMM_WORLD,
                  PARCC_PUSH(link_requests));
    }
    parcc_link_wait();
}

/* A message goes in ever larger parts, and the first that is not full is the last. So a receive is
 * posted before its size is known, and a short message lands straight in its place. */
static long link_part(long sent)
{
    return PARCC_MIN(LINK_FIRST_PART + 4 * sent, PARCC_LINK_LARGEST);
}

PARCC_SHARED void parcc_link_send(int site, const void *message, long size)
{
    long at;
    for (at = 0; at <= size; at += link_part(at))
        MPI_Isend((const char *)message + at, (int)PARCC_MIN(size - at, link_part(at)), MPI_BYTE,
                  site, LINK_MESSAGE_TAG, link_sites, PARCC_PUSH(link_requests));
}

PARCC_SHARED void parcc_link_receive(int site, struct parcc_buffer *message)
{
    long at = 0;
    int room, size;
    do {
        MPI_Status status;
        MPI_Request request;
        room = (int)link_part(at);
        MPI_Irecv(parcc_buffer_add(message, NULL, room), room, MPI_BYTE, site, LINK_MESSAGE_TAG,
                  link_sites, &request);
        link_complete(1, &request, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        message->log.next -= room - size;
        at += size;
    } while (size == room);
}

static struct {
    void *first;
    PARCC_VECTOR(MPI_Aint) places;
    PARCC_VECTOR(int) lengths;
    long size;
} link_batch;

static void link_start_batch(bool sends, int site)
{
    MPI_Request *request = PARCC_PUSH(link_requests);
    MPI_Datatype type = MPI_BYTE;
    void *start = link_batch.first;
    int count = link_batch.lengths.items[0];
    if (link_batch.places.count > 1) {
        MPI_Type_create_hindexed((int)link_batch.places.count, link_batch.lengths.items,
                                 link_batch.places.items, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        start = MPI_BOTTOM;
        count = 1;
    }
    if (sends)
        MPI_Isend(start, count, type, site, LINK_DATA_TAG, link_sites, request);
    else
        MPI_Irecv(start, count, type, site, LINK_DATA_TAG, link_sites, request);
    if (type != MPI_BYTE)
        MPI_Type_free(&type);
    link_batch.places.count = link_batch.lengths.count = link_batch.size = 0;
}

/* Both ends cut the same rows into the same batches. */
static void link_add_row(bool sends, int site, uintptr_t at, long size)
{
    while (size > 0) {
        long length = PARCC_MIN(size, PARCC_LINK_LARGEST - link_batch.size);
        if (link_batch.size == 0)
            link_batch.first = (void *)at;
        MPI_Get_address((void *)at, PARCC_PUSH(link_batch.places));
        *PARCC_PUSH(link_batch.lengths) = (int)length;
        at += length;
        size -= length;
        if ((link_batch.size += length) == PARCC_LINK_LARGEST)
            link_start_batch(sends, site);
    }
}

PARCC_SHARED void parcc_link_move(bool sends, int site, const struct parcc_panel *panels,
                                  long count, long offset)
{
    const struct parcc_panel *panel;
    uintptr_t row;
    for (panel = panels; panel < panels + count; panel++)
        for (row = 0; row < panel->rows; row++)
            link_add_row(sends, site, panel->first.begin + row * panel->stride + offset,
                         (long)(panel->first.end - panel->first.begin));
    if (link_batch.places.count)
        link_start_batch(sends, site);
}
