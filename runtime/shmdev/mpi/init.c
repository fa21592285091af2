/* Starting and stopping. The device is on in every process of the job, or in none. */
#include "shmdev/mpi/comm.h"
#include "shmdev/mpi/deputy.h"
#include "shmdev/mpi/device.h"
#include "shmdev/mpi/request.h"
#include "shmdev/pin.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EAGER_LIMIT = (64 << 10) + 1 };

enum verdict { ON, NO_MEMORY, OLD_KERNEL, BYPASSED, OTHER_VERSION, THREADS, TURNED_OFF };

static const char *const reasons[] = {
    [NO_MEMORY] = "the ranks of a node could not share memory",
    [OLD_KERNEL] = "the kernel lacks membarrier",
    [BYPASSED] = "the program calls PMPI functions or uses mpi_f08",
    [OTHER_VERSION] = "this library was built for another version of MPI",
    [THREADS] = "the program uses MPI_THREAD_MULTIPLE",
    [TURNED_OFF] = "PARCC_TRANSPORT is mpi",
};

static enum verdict verdict;

static bool is_set_to(const char *variable, const char *value)
{
    const char *actual = getenv(variable);
    return actual && strcmp(actual, value) == 0;
}

/* Whether a dynamic string table names a way into MPI that does not lead through this library. */
static bool names_a_bypass(const char *strings, size_t size)
{
    bool found = false;
    for (const char *name = strings; name < strings + size; name += strlen(name) + 1) {
        if (strcmp(name, "PMPI_Init") == 0)
            return false; /* MPI itself, its bindings, or this library */
        found |= strncmp(name, "PMPI_", 5) == 0 || strncmp(name, "pmpi_", 5) == 0 ||
                 strstr(name, "mpi_f08") || (strncmp(name, "mpi_", 4) == 0 && strstr(name, "_f08"));
    }
    return found;
}

static int find_bypass(struct dl_phdr_info *object, size_t info_size, void *unused)
{
    uintptr_t strings = 0, size = 0;
    (void)info_size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_STRTAB)
                strings = entry->d_un.d_ptr;
            else if (entry->d_tag == DT_STRSZ)
                size = entry->d_un.d_val;
    }
    /* The loader relocates the entry only where it is writable. */
    strings += strings < object->dlpi_addr ? object->dlpi_addr : 0;
    return names_a_bypass((const char *)strings, size);
}

static enum verdict judge(bool deputy_possible)
{
    int threads, version, subversion;
    PMPI_Query_thread(&threads);
    PMPI_Get_version(&version, &subversion);
    if (is_set_to("PARCC_TRANSPORT", "mpi"))
        return TURNED_OFF;
    if (threads == MPI_THREAD_MULTIPLE)
        return THREADS;
    /* Another version has other functions that take requests. */
    if (version != MPI_VERSION || subversion != MPI_SUBVERSION)
        return OTHER_VERSION;
    if (dl_iterate_phdr(find_bypass, NULL))
        return BYPASSED;
    return deputy_possible ? ON : OLD_KERNEL;
}

/* Returns this process's place, with a negative node on failure. */
static struct place join_node(void)
{
    static struct parcc_node node = {.memory = -1};
    struct {
        char job[PARCC_JOB_NAME];
        int leader;
    } meeting;
    MPI_Comm local, unused;
    PMPI_Comm_dup(MPI_COMM_WORLD, &unused);
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
    PMPI_Comm_rank(local, &node.rank);
    PMPI_Comm_size(local, &node.size);
    PMPI_Comm_rank(MPI_COMM_WORLD, &meeting.leader);
    parcc_job_name(meeting.job, getpid(), "shmdev");
    PMPI_Bcast(&meeting, sizeof meeting, MPI_BYTE, 0, local);
    PMPI_Comm_free(&local);

    node.segment_size = queue_segment_size(node.size);
    bool met = parcc_node_meet(&node, meeting.job);
    parcc_pin_loosen();
    size_t eager_limit = is_set_to("PARCC_SHMDEV_SYNCHRONOUS", "1") ? 0 : EAGER_LIMIT;
    met = met && device_open(&node, eager_limit, unused);
    return (struct place){met ? meeting.leader : -1, node.rank};
}

/* MPI_Finalize calls this after the program's own callbacks, which may still communicate. */
static int drain(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    request_drain_orphans();
    return MPI_SUCCESS;
}

static enum verdict start(bool deputy_possible)
{
    int worst = judge(deputy_possible), size, key;
    PMPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (worst != ON)
        return worst;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    struct place own = join_node(), *world = must_allocate(size * sizeof *world);
    PMPI_Allgather(&own, 1, MPI_2INT, world, 1, MPI_2INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < size; rank++) {
        if (world[rank].node < 0) {
            free(world);
            return NO_MEMORY;
        }
        if (world[rank].node != own.node)
            device_keep_awake();
    }
    comm_start(world);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drain, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    return ON;
}

static int initialized(int error, bool deputy_possible)
{
    if (!error)
        verdict = start(deputy_possible);
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    bool deputy_possible = deputy_prepare();
    return initialized(PMPI_Init(argc, argv), deputy_possible);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    bool deputy_possible = deputy_prepare();
    return initialized(PMPI_Init_thread(argc, argv, required, provided), deputy_possible);
}

static void report(void)
{
    int rank;
    if (!is_set_to("PARCC_SHMDEV_REPORT", "1") || PMPI_Comm_rank(MPI_COMM_WORLD, &rank) || rank > 0)
        return;
    if (verdict == ON)
        fprintf(stderr, "parcc shmdev: rank 0 sent %ld messages\n", device_messages());
    else
        fprintf(stderr, "parcc shmdev: off, because %s\n", reasons[verdict]);
}

/* The device stays on meanwhile, since attribute callbacks may communicate. */
int MPI_Finalize(void)
{
    report();
    int error = PMPI_Finalize();
    comm_stop();
    return error;
}

/* One-sided operations may need their target to be polling. */

int MPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win)
{
    device_keep_awake();
    return PMPI_Win_create(base, size, disp_unit, info, comm, win);
}

int MPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                     MPI_Win *win)
{
    device_keep_awake();
    return PMPI_Win_allocate(size, disp_unit, info, comm, baseptr, win);
}

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    device_keep_awake();
    return PMPI_Win_create_dynamic(info, comm, win);
}
