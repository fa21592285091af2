/* Gives each site a weight in proportion to its speed. It reads no clock. */
#ifndef PARCC_ITERMAP_BALANCE_H
#define PARCC_ITERMAP_BALANCE_H

/* Nanoseconds before times mean anything: a few time slices. */
#define PARCC_BALANCE_EVIDENCE 1e7

enum { PARCC_CORE_WEIGHT = 1 << 12 }; /* at first */

struct parcc_balance {
    int weight;
    double time; /* that the site has spent on shares of that weight, in nanoseconds */
};

/* Changes the weights once waiting for the slowest site has cost more than the change would.
 * Moving all resident data would take `moving`. Sites with no time are left alone. */
void parcc_balance(struct parcc_balance *sites, int count, double moving);

#endif
