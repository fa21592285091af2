/* The ranks of one node meet, without MPI, and give each other a segment of shared memory. */
#ifndef PARCC_SHMDEV_NODE_H
#define PARCC_SHMDEV_NODE_H

#include "shmdev/launch.h"

struct parcc_node {
    /* Set by the caller. Rank 0 of the node is its host. */
    int rank, size;
    size_t segment_size; /* rounded up to whole pages by the meeting */
    int memory;          /* a file that the host hands to its guests, or -1 */
    /* Set by the meeting. */
    int cores;      /* how many of the ranks can run at once, were there enough of them */
    char *segments; /* one for each rank, in order, zeroed and first touched by its owner */
    int *links;     /* a socket for each peer: all guests on the host, the host on a guest */
};

/* Collective; succeeds on all ranks or on none. Pins each rank first, unless they outnumber the
 * cores. Only processes of the same user are admitted. */
bool parcc_node_meet(struct parcc_node *node, const char *job);
/* On the host, whether a guest still runs; on a guest, whether rank 0 does. One system call. */
bool parcc_node_alive(const struct parcc_node *node, int rank);
/* On a guest: from now on, exits with status 0 as soon as the host exits, dies or execs. */
void parcc_node_follow_host(const struct parcc_node *node);
/* Closes this process's links, which the others see as its end. */
void parcc_node_leave(void);

#endif
