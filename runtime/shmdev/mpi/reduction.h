/* The reductions that the device computes itself. */
#ifndef PARCC_SHMDEV_MPI_REDUCTION_H
#define PARCC_SHMDEV_MPI_REDUCTION_H

#include "shmdev/mpi/team.h"

#include <mpi.h>

/* False for all but predefined operations on 4- and 8-byte numbers. MPI requires every rank to pass
 * the same arguments to those, so all get the same answer. */
bool reduction_describe(struct reduction *reduction, MPI_Count count, MPI_Datatype type, MPI_Op op);

#endif
