/* A job that needs MPI: its ranks are on several nodes, or must act as if they were. */
#ifndef PARCC_ITERMAP_CLUSTER_H
#define PARCC_ITERMAP_CLUSTER_H

#include "itermap/crew.h"

/* Starts MPI and sorts the ranks into sites. Returns the rank, and the roster of its site. */
int parcc_cluster_start(struct parcc_roster *roster);
/* Collective. Gives every rank the windows of rank 0. */
void parcc_cluster_share_windows(struct parcc_windows *windows);
/* On the first rank of each site, once its crew has met. Introduces the sites to rank 0. */
void parcc_cluster_introduce(bool can_serve);
/* Collective. */
void parcc_cluster_finish(void);

#endif
