/* Lays the sites out as a process grid. Its rows share a step's units, and the sites of a row share
 * the step's second dimension, both in proportion to their weights. */
#ifndef PARCC_ITERMAP_GRID_H
#define PARCC_ITERMAP_GRID_H

#include "itermap/script.h"

/* Gives each site its units and window, on the grid that needs the fewest bytes. */
void parcc_grid_deal(const struct parcc_step *step, const struct parcc_assignment *assignment,
                     const int *weights, int sites, struct parcc_part *shares);

#endif
