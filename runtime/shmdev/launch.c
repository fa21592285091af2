/* Reading the launcher's variables, and naming jobs. */
#include "shmdev/launch.h"

#include "shmdev/socket.h"

#include <stdio.h>
#include <stdlib.h>

static int launch_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : -1;
}

static bool launch_read_ranks(struct parcc_launch *launch, const char *rank, const char *size,
                              const char *local_size)
{
    launch->rank = launch_variable(rank);
    launch->size = launch_variable(size);
    launch->local_size = launch_variable(local_size);
    return launch->rank >= 0 && launch->rank < launch->size && launch->local_size > 0;
}

PARCC_SHARED bool parcc_launch_read(struct parcc_launch *launch)
{
    /* A script may stand between the launcher and this process, so its parent is the last resort.
     */
    const char *name = getenv("PMIX_NAMESPACE");
    struct parcc_peer launcher;
    if (!parcc_socket_peer(launch_variable("PMI_FD"), &launcher))
        launcher.process = name ? 0 : (int)PARCC_SYSCALL(SYS_getppid);
    parcc_job_name(launch->job, launcher.process, name ? name : "");
    return launch_read_ranks(launch, "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS") ||
           launch_read_ranks(launch, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                             "OMPI_COMM_WORLD_LOCAL_SIZE");
}

/* Containers can share the network, and so the socket's namespace, while their process ids clash.
 */
PARCC_SHARED void parcc_job_name(char job[PARCC_JOB_NAME], int process, const char *detail)
{
    char space[20] = "";
    unsigned long hash = 0;
    PARCC_SYSCALL(SYS_readlinkat, 0, "/proc/self/ns/pid", space, sizeof space - 1);
    while (*detail)
        hash = hash * 131 + (unsigned char)*detail++;
    sprintf(job, "%s-%d-%lx", space, process, hash);
}
