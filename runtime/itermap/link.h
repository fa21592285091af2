/* Messages between sites. A site is a node, or under PARCC_TRANSPORT=mpi a single rank; its first
 * rank speaks for it. Rank 0 is site 0. Sends never rely on buffering, and any size may be sent. */
#ifndef PARCC_ITERMAP_LINK_H
#define PARCC_ITERMAP_LINK_H

#include "itermap/panel.h"

#include <mpi.h>

struct parcc_traffic {
    long bytes, messages, time;
};

/* Takes the communicator of the sites' first ranks. */
void parcc_link_open(MPI_Comm sites);
int parcc_link_self(void);
int parcc_link_sites(void);
/* Has a rank that will get no work look for messages less often. */
void parcc_link_doze(void);

/* These start an operation, and parcc_link_wait completes all that were started. */
void parcc_link_send(int site, const void *message, long size);

/* Sends or receives a set of rank 0's addresses, which this rank keeps at `offset`. */
void parcc_link_move(bool sends, int site, const struct parcc_panel *panels, long count,
                     long offset);
void parcc_link_wait(void);

/* Waits for a message, and appends it. */
void parcc_link_receive(int site, struct parcc_buffer *message);
/* Waits for a request without holding the processor. */
void parcc_link_await(MPI_Request *request);
/* From the first of any ranks, waiting in the same way. */
void parcc_link_broadcast(void *bytes, int size, MPI_Comm ranks);
/* Exchanges an empty message with every rank of the job. */
void parcc_link_greet_all(void);

#endif
