/* Lays the sites out as a process grid. Its rows share a step's units, and the sites of a row share
 * the step's second dimension, both in proportion to their weights. */
#ifndef PARCC_ITERMAP_GRID_H
#define PARCC_ITERMAP_GRID_H

#include "itermap/deal.h"

struct parcc_grid {
    int columns;
    struct parcc_run whole; /* of the second dimension */
    long period;            /* if not 0, windows lie within [0, period), and repeat at it */
    struct parcc_part shares[PARCC_MOST_SITES];
};

/* Gives each site its units and window, on the grid that needs the fewest bytes. */
void parcc_grid_deal(const struct parcc_hand *hand, const int *weights, int sites,
                     struct parcc_grid *grid);

/* Like parcc_table_share, but wide windows begin at the edges of tiles. */
struct parcc_run parcc_grid_window(struct parcc_run whole, const int *weights, int columns,
                                   int column);

#endif
