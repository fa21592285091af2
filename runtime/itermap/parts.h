/* Cuts each site's share into parts, so that the data of one moves while another computes. */
#ifndef PARCC_ITERMAP_PARTS_H
#define PARCC_ITERMAP_PARTS_H

#include "itermap/grid.h"

/* A deal has one part, or one of these numbers. */
enum {
    PARCC_HALO_PARTS = 3,                         /* for a step of a time loop */
    PARCC_CYCLIC_PARTS = PARCC_COLUMN_CYCLES + 1, /* for a grid whose windows repeat */
    PARCC_STREAMED_PARTS = 9                      /* for a step that runs once */
};

void parcc_parts_cut(struct parcc_deal *deal, const struct parcc_grid *grid, int sites);
/* Adds to the parts' accesses what should move before it is touched. */
void parcc_parts_prefetch(struct parcc_deal *deal, int sites);

#endif
