/* Whether the program has threads of its own. */
#ifndef PARCC_SHMDEV_THREADS_H
#define PARCC_SHMDEV_THREADS_H

#include "shmdev/os.h"

/* Takes the threads that exist now for the runtime's and MPI's. */
void parcc_threads_start(void);
/* False if there are others now, or if the kernel will not say. */
bool parcc_threads_are_ours(void);

#endif
