/* Turns the flows of an exchange into moves: one message for each pair of sites and each hop. */
#ifndef PARCC_ITERMAP_ROUTE_H
#define PARCC_ITERMAP_ROUTE_H

#include "itermap/exchange.h"
#include "itermap/link.h"
#include "itermap/script.h"

/* Appends a part to the script of each site, and adds to `traffic`.
 * `parts` gives each site's units and window; the rest of it is filled in. */
void parcc_route(const parcc_flows *flows, const struct parcc_access *accesses,
                 struct parcc_part *parts, int sites, struct parcc_buffer *scripts,
                 struct parcc_traffic *traffic);

#endif
