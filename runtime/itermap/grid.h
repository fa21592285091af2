/* Lays the sites out as a process grid. Its rows share a step's units, and the sites of a row share
 * the step's second dimension, both in proportion to their weights. */
#ifndef PARCC_ITERMAP_GRID_H
#define PARCC_ITERMAP_GRID_H

#include "itermap/script.h"

/* Gives each site its units and window, on the grid that needs the fewest bytes. False if that has
 * one column. */
bool parcc_grid_deal(const struct parcc_step *step, const struct parcc_assignment *assignment,
                     const int *weights, int sites, struct parcc_part *shares);

/* Like parcc_table_share, but wide windows begin at the edges of tiles. */
struct parcc_run parcc_grid_window(struct parcc_run whole, const int *weights, int columns,
                                   int column);

#endif
