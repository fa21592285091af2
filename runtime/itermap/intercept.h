/* Catches the ways in which a program can leave the job without running its destructors. */
#ifndef PARCC_ITERMAP_INTERCEPT_H
#define PARCC_ITERMAP_INTERCEPT_H

/* Call on rank 0's main thread, once the runtime and MPI have opened their descriptors. */
void parcc_intercept_start(void);

#endif
