/* Learning of communicators as they are made. Those made in any other way, intercommunicators, and
 * those with processes from outside MPI_COMM_WORLD stay unknown, and so with MPI. */
#include "shmdev/mpi/comm.h"

#include <stdlib.h>

static const struct place *world_places; /* null while the device is off */
static int key, tag_limit;
static unsigned contexts; /* above every context that this process has used */
static struct comm *recent;

struct comm *comm_find(MPI_Comm handle)
{
    struct comm *comm;
    int found;
    if (recent && recent->handle == handle)
        return recent;
    if (!world_places || handle == MPI_COMM_NULL ||
        PMPI_Comm_get_attr(handle, key, &comm, &found) || !found)
        return NULL;
    return recent = comm;
}

struct comm *comm_find_local(MPI_Comm handle)
{
    struct comm *comm = comm_find(handle);
    return comm && comm->nodes == 1 ? comm : NULL;
}

bool comm_accepts_tag(int tag)
{
    return 0 <= tag && tag <= tag_limit;
}

void comm_retain(struct comm *comm)
{
    comm->references++;
}

void comm_release(struct comm *comm)
{
    if (--comm->references > 0)
        return;
    free(comm->team.peers);
    free(comm->places);
    free(comm->firsts);
    free(comm);
}

int comm_raise(const struct comm *comm, int error)
{
    if (error)
        PMPI_Comm_call_errhandler(comm->handle, error);
    return error;
}

/* MPI calls this however the communicator ends. */
static int forget(MPI_Comm handle, int keyval, void *value, void *state)
{
    struct comm *comm = value;
    (void)handle, (void)keyval, (void)state;
    if (comm->leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&comm->leaders);
    comm->handle = MPI_COMM_SELF;
    recent = NULL;
    comm_release(comm);
    return MPI_SUCCESS;
}

/* Each rank's rank in MPI_COMM_WORLD, or null if one has none. */
static int *world_ranks(MPI_Comm handle, int size)
{
    int *ranks = must_allocate(size * sizeof *ranks),
        *translated = must_allocate(size * sizeof *ranks);
    MPI_Group group, world;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    PMPI_Comm_group(handle, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, size, ranks, world, translated);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    free(ranks);
    for (int rank = 0; rank < size; rank++)
        if (translated[rank] == MPI_UNDEFINED) {
            free(translated);
            return NULL;
        }
    return translated;
}

static void number_nodes(struct comm *comm, const int *in_world)
{
    int *names = must_allocate(comm->size * sizeof *names);
    int *sizes = comm->firsts + 1;
    for (int rank = 0, node = 0; rank < comm->size; rank++) {
        int name = world_places[in_world[rank]].node;
        /* Neighbouring ranks are usually on one node, so the search starts where the last ended. */
        if (rank > 0 && names[node] != name)
            for (node = 0; node < comm->nodes && names[node] != name;)
                node++;
        if (node == comm->nodes) {
            names[comm->nodes++] = name;
            sizes[node] = 0;
        }
        comm->places[rank] = (struct place){node, sizes[node]++};
    }
    comm->firsts[0] = 0;
    for (int node = 0; node < comm->nodes; node++)
        comm->firsts[node + 1] += comm->firsts[node];
    free(names);
}

static void form_team(struct comm *comm, const int *in_world)
{
    struct place own = comm->places[comm->rank];
    comm->team.rank = own.rank;
    comm->team.size = comm->firsts[own.node + 1] - comm->firsts[own.node];
    comm->team.peers = must_allocate(comm->team.size * sizeof *comm->team.peers);
    for (int rank = 0; rank < comm->size; rank++)
        if (comm->places[rank].node == own.node)
            comm->team.peers[comm->places[rank].rank] = world_places[in_world[rank]].rank;
}

static void enlist(struct comm *comm)
{
    PMPI_Allreduce(MPI_IN_PLACE, &contexts, 1, MPI_UNSIGNED, MPI_MAX, comm->handle);
    comm->context = contexts++;
    comm->team.context = contexts++;
    if (comm->nodes > 1)
        PMPI_Comm_split(comm->handle, comm->team.rank ? MPI_UNDEFINED : 0, 0, &comm->leaders);
    comm_retain(comm);
    PMPI_Comm_set_attr(comm->handle, key, comm);
}

/* Collective over a new communicator. Passes on the result of the call that made it. */
static int adopt(int error, const MPI_Comm *handle)
{
    int inter, size, *in_world;
    if (error || !world_places || *handle == MPI_COMM_NULL ||
        PMPI_Comm_test_inter(*handle, &inter) || inter || PMPI_Comm_size(*handle, &size) ||
        !(in_world = world_ranks(*handle, size)))
        return error;
    struct comm *comm = must_allocate(sizeof *comm);
    *comm = (struct comm){.handle = *handle,
                          .references = 1,
                          .size = size,
                          .places = must_allocate(size * sizeof *comm->places),
                          .firsts = must_allocate((size + 1) * sizeof *comm->firsts),
                          .leaders = MPI_COMM_NULL};
    PMPI_Comm_rank(*handle, &comm->rank);
    number_nodes(comm, in_world);
    form_team(comm, in_world);
    free(in_world);
    if (comm->nodes < size)
        enlist(comm);
    comm_release(comm);
    return MPI_SUCCESS;
}

void comm_start(const struct place *world)
{
    int *limit, found;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    tag_limit = *limit;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    world_places = world;
    adopt(MPI_SUCCESS, &(MPI_Comm){MPI_COMM_WORLD});
}

void comm_stop(void)
{
    world_places = NULL;
    recent = NULL;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_dup(comm, newcomm), newcomm);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_dup_with_info(comm, info, newcomm), newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int order, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_split(comm, color, order, newcomm), newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int order, MPI_Info info, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_split_type(comm, split_type, order, info, newcomm), newcomm);
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_create(comm, group, newcomm), newcomm);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm)
{
    return adopt(PMPI_Comm_create_group(comm, group, tag, newcomm), newcomm);
}

int MPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    return adopt(PMPI_Intercomm_merge(intercomm, high, newintracomm), newintracomm);
}

int MPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                    int reorder, MPI_Comm *comm_cart)
{
    return adopt(PMPI_Cart_create(comm_old, ndims, dims, periods, reorder, comm_cart), comm_cart);
}

int MPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm)
{
    return adopt(PMPI_Cart_sub(comm, remain_dims, newcomm), newcomm);
}
