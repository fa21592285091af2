/* Cuts each site's share into parts, so that the data of one moves while another computes. */
#ifndef PARCC_ITERMAP_PARTS_H
#define PARCC_ITERMAP_PARTS_H

#include "itermap/deal.h"

/* A deal has one part, or one of these numbers: for a step of a time loop, and for one that runs
 * once. */
enum { PARCC_HALO_PARTS = 3, PARCC_STREAMED_PARTS = 9 };

/* `planar` says that the shares are blocks of a grid with several columns. */
void parcc_parts_cut(struct parcc_deal *deal, const struct parcc_part *shares, int sites,
                     bool planar);
/* Adds to the parts' accesses what should move before it is touched. */
void parcc_parts_prefetch(struct parcc_deal *deal, int sites);

#endif
