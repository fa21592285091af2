/* Keeps the most recently used deals, each under a key. */
#ifndef PARCC_ITERMAP_SHELF_H
#define PARCC_ITERMAP_SHELF_H

#include "itermap/deal.h"

/* The deal under a key, with `recurs` set. If there is none, it is one to fill in. */
struct parcc_deal *parcc_shelf_take(const struct parcc_buffer *key);
/* Drops all deals, or only those with twins. */
void parcc_shelf_drop(bool all);
/* The nanoseconds that went into the deals that have recurred. */
long parcc_shelf_investment(void);

#endif
