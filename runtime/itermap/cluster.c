/* Starts and finishes MPI without the program noticing, and finds the job's shape. */
#include "itermap/cluster.h"

#include "itermap/collective.h"
#include "itermap/fleet.h"
#include "itermap/link.h"
#include "itermap/settings.h"
#include "shmdev/load.h"
#include "shmdev/node.h"
#include "shmdev/pin.h"
#include "shmdev/wait.h"

#include <limits.h>
#include <stdio.h>

#define CLUSTER_PARTING_NS 50000000L

static struct {
    MPI_Comm sites;
    bool one_node;
    bool spare;    /* ranks before this one fill its node's cores */
    int threading; /* the level that MPI provides */
    int weight;    /* of the site, if weights were given */
} cluster_self;

static void cluster_init_mpi(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &cluster_self.threading);
}

/* In MPICH over UCX, a rank that finalizes waits until each peer that it sent to has answered, and
 * then stops answering. Over TCP that hangs a later rank, unless both have sent to each other, and
 * neither answers before it finalizes too. No call of MPI can tell that the others have made their
 * last, so time must pass. */
static void cluster_part_together(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    if (cluster_self.one_node || !strstr(version, "ch4:ucx"))
        return;
    parcc_link_greet_all();
    parcc_os_nap(CLUSTER_PARTING_NS);
}

static void cluster_finalize_mpi(void)
{
    cluster_part_together();
    MPI_Finalize();
}

/* MPI unbuffers and flushes stdout, and installs signal handlers. glibc lets stdout be assigned. */
static void cluster_unseen(void (*action)(void))
{
    static struct parcc_signals signals;
    FILE *output = stdout;
    parcc_os_save_signals(&signals);
    stdout = stderr;
    action();
    stdout = output;
    parcc_os_restore_signals(&signals);
}

/* Ranks that share a node but no memory still must not fight over its cores. */
static void cluster_place_apart(MPI_Comm node)
{
    static struct parcc_cpus cpus;
    int rank, size, capacity;
    MPI_Request request;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    parcc_cpus_add_allowed(&cpus);
    MPI_Iallreduce(MPI_IN_PLACE, cpus.words, PARCC_LENGTH(cpus.words), MPI_UNSIGNED_LONG, MPI_BOR,
                   node, &request);
    parcc_link_await(&request);
    capacity = parcc_cpus_capacity(&cpus);
    cluster_self.spare = rank >= capacity;
    if (cluster_self.spare && !parcc_settings_override())
        parcc_link_doze();
    if (parcc_settings_override() ? size > capacity : cluster_self.spare)
        parcc_wait_crowded();
    else
        parcc_pin();
}

static void cluster_gather(const void *own, int size, void *all, MPI_Comm ranks)
{
    MPI_Request request;
    MPI_Igather(own, size, MPI_BYTE, all, size, MPI_BYTE, 0, ranks, &request);
    parcc_link_await(&request);
}

static void cluster_list_site(struct parcc_roster *roster, MPI_Comm site, int rank)
{
    static char job[PARCC_JOB_NAME];
    int i, *weights;
    MPI_Comm_rank(site, &roster->rank);
    MPI_Comm_size(site, &roster->size);
    parcc_job_name(job, PARCC_SYSCALL(SYS_getpid), "");
    parcc_link_broadcast(job, sizeof job, site);
    roster->job = job;
    roster->when_summoned = parcc_collective_join;
    if (parcc_settings.weights.count) {
        roster->weights = weights = parcc_alloc(roster->size, sizeof *weights, true);
        cluster_gather(&parcc_settings.weights.items[rank], sizeof *weights, weights, site);
        for (i = 0; i < roster->size; i++)
            cluster_self.weight += weights[i];
    }
}

PARCC_SHARED int parcc_cluster_start(struct parcc_roster *roster)
{
    MPI_Comm node;
    int rank, size, neighbours;
    cluster_unseen(cluster_init_mpi);
    parcc_os_track_registrations();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    parcc_settings_check_weights(size, rank == 0);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    cluster_self.one_node = neighbours == size;
    cluster_list_site(roster, parcc_settings.messages_only ? MPI_COMM_SELF : node, rank);
    cluster_self.sites = MPI_COMM_WORLD;
    if (parcc_settings.messages_only)
        cluster_place_apart(node);
    else
        MPI_Comm_split(MPI_COMM_WORLD, roster->rank ? MPI_UNDEFINED : 0, rank, &cluster_self.sites);
    parcc_link_open(cluster_self.sites);
    parcc_collective_start(size);
    return rank;
}

PARCC_SHARED void parcc_cluster_share_windows(struct parcc_windows *windows)
{
    parcc_link_broadcast(windows, sizeof *windows, MPI_COMM_WORLD);
}

PARCC_SHARED void parcc_cluster_introduce(bool can_serve)
{
    struct parcc_site own = {parcc_crew_size(), parcc_crew_cores(), cluster_self.weight,
                             parcc_libm_identity(), parcc_load_spare_memory()};
    struct parcc_site *all;
    int count = parcc_link_sites();
    if (!own.weight)
        own.weight = parcc_settings.force ? own.ranks : own.cores;
    /* Any of the program's threads may run a region, and so send messages. */
    can_serve &= parcc_link_self() == 0 || cluster_self.threading >= MPI_THREAD_SERIALIZED;
    own.ranks *= can_serve;
    own.cores *= can_serve && !cluster_self.spare;
    all = parcc_alloc(count, sizeof *all, false);
    cluster_gather(&own, sizeof own, all, cluster_self.sites);
    if (parcc_link_self() == 0)
        parcc_fleet_start(all, count);
    parcc_release(all);
}

PARCC_SHARED void parcc_cluster_finish(void)
{
    cluster_unseen(cluster_finalize_mpi);
}
