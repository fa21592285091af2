/* Start-up and shutdown. */
#ifndef PARCC_ITERMAP_START_H
#define PARCC_ITERMAP_START_H

#include <stdbool.h>

void parcc_start(void);
/* Lets the other ranks go, finishes MPI and ends sharing. The program goes on alone. False if a
 * region has not ended within two seconds, as when a signal handler has interrupted it. */
bool parcc_retire(void);
void parcc_finish(void);

/* clang obeys -ffp-contract=fast over any pragma, and no macro tells of it. A loop and its region
 * might then round differently. So each file that clang builds hands in a function that computes
 * x * x - 1, and if that is fused, no region is ever entered. */
void parcc_check_contraction(double (*square_less_one)(double));

#endif
