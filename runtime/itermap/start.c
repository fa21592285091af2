/* Start-up and shutdown. Before any of the program's constructors, every rank but 0 turns into a
 * worker and never returns; after its last destructor, rank 0 lets them go.
 *
 * If the launcher says that all ranks are on one node, they meet in shared memory and MPI is never
 * started, which saves tens of milliseconds. Without a launcher there is nothing to start. */
#include "itermap/start.h"

#include "itermap/cluster.h"
#include "itermap/collective.h"
#include "itermap/fleet.h"
#include "itermap/helpers.h"
#include "itermap/intercept.h"
#include "itermap/region.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "itermap/site.h"
#include "itermap/stage.h"
#include "itermap/witness.h"
#include "shmdev/heap.h"
#include "shmdev/libc.h"
#include "shmdev/memory.h"
#include "shmdev/node.h"
#include "shmdev/pin.h"
#include "shmdev/share.h"

#include <signal.h>
#include <stdio.h>

enum { START_EXIT_PATIENCE = 2000 }; /* milliseconds to wait for another thread's region */

/* Defined here because all generated code uses it, which brings this file out of a library. */
PARCC_SHARED long parcc_threshold = 3000;

static struct {
    bool started, uses_mpi, retired;
    long process; /* rank 0's, until it has finished */
    struct parcc_roster roster;
    struct parcc_mirror mirror;
} start_job;

/* Variables by which launchers tell a process that it is a rank. */
static const char *const start_marks[] = {"PMI_RANK",
                                          "PMI_SIZE",
                                          "PMI_FD",
                                          "PMI_PORT",
                                          "PMI_ID",
                                          "PMIX_RANK",
                                          "PALS_RANKID",
                                          "OMPI_COMM_WORLD_RANK",
                                          "OMPI_COMM_WORLD_SIZE",
                                          "ALPS_APP_PE",
                                          "MV2_COMM_WORLD_RANK"};

static bool start_was_launched(void)
{
    int i;
    for (i = 0; i < PARCC_LENGTH(start_marks); i++)
        if (getenv(start_marks[i]))
            return true;
    return false;
}

/* So that programs started by this one do not take themselves for ranks. */
static void start_remove_marks(void)
{
    int i;
    for (i = 0; i < PARCC_LENGTH(start_marks); i++)
        parcc_settings_remove(start_marks[i]);
}

static void start_serve(void)
{
    struct parcc_mirror *mirror = &start_job.mirror;
    bool leads = start_job.roster.rank == 0;
    mirror->file = leads ? parcc_mirror_file() : -1;
    parcc_crew_meet(&start_job.roster, mirror);
    if (leads) {
        parcc_cluster_introduce(mirror->file >= 0 && parcc_mirror_open(mirror));
        parcc_site_serve(mirror);
        parcc_crew_dismiss();
    }
}

static void start_worker_exits(void)
{
    parcc_fail("a worker exited in the middle of the job");
}

/* Launchers pass signals on to every rank. What they mean is for the program to decide, and if it
 * dies the workers follow. Their stack is sparse, and as deep as any that rank 0 is likely to get.
 */
static void start_worker(void)
{
    uintptr_t stack = PARCC_MIN(parcc_os_limit(PARCC_LIMIT_STACK), (uintptr_t)1 << 36);
    unsigned long ignored;
    for (ignored = PARCC_PASSED_SIGNALS; ignored; ignored &= ignored - 1)
        signal(__builtin_ctzl(ignored) + 1, SIG_IGN);
    atexit(start_worker_exits);
    if (start_job.uses_mpi)
        parcc_cluster_share_windows(&start_job.mirror.windows);
    parcc_region_close();
    if (!parcc_os_on_stack(PARCC_MAX(stack, (uintptr_t)1 << 30), start_serve))
        start_serve();
    if (start_job.uses_mpi)
        parcc_cluster_finish();
    parcc_exit(0);
}

static void start_in_child(void)
{
    parcc_crew_forget();
    parcc_fleet_forget();
    parcc_memory_forget();
    parcc_witness_forget();
}

static void start_redirect_input(const char *path)
{
    int input = parcc_os_open(path);
    if (input < 0)
        parcc_fail("cannot open PARCC_STDIN=%s: %s", path, strerror(-input));
    if (input > 0) {
        PARCC_SYSCALL(SYS_dup3, input, 0, 0);
        parcc_os_close(input);
    }
    parcc_settings_remove("PARCC_STDIN");
}

static void start_rank_zero(bool sees_memory)
{
    struct parcc_mirror *mirror = &start_job.mirror;
    bool has_guests = start_job.roster.size > 1;
    int shared = has_guests && sees_memory ? parcc_share_start() : -1;
    parcc_heap_start();
    if (has_guests || start_job.uses_mpi)
        parcc_windows_choose(&mirror->windows);
    if (start_job.uses_mpi)
        parcc_cluster_share_windows(&mirror->windows);
    mirror->file = has_guests && shared < 0 ? parcc_mirror_file() : shared;
    parcc_stage_start(mirror, shared >= 0);
    parcc_crew_meet(&start_job.roster, mirror);
    if (start_job.uses_mpi)
        parcc_cluster_introduce(true);
    parcc_pin_loosen();
    parcc_os_at_fork(NULL, NULL, start_in_child);
    parcc_intercept_start();
    start_job.process = PARCC_SYSCALL(SYS_getpid);
    start_remove_marks();
    if (parcc_settings.profile)
        parcc_profile_start(parcc_settings.profile);
    if (parcc_settings.input)
        start_redirect_input(parcc_settings.input);
}

/* Returns the rank. */
static int start_find_ranks(void)
{
    static struct parcc_launch launch;
    bool known = parcc_launch_read(&launch);
    if (!known)
        launch = (struct parcc_launch){0, 1, 1, ""};
    else if (launch.rank == 0)
        parcc_witness_start();
    parcc_settings_read(launch.rank == 0);
    if (parcc_settings.force)
        parcc_threshold = -__LONG_MAX__ - 1;
    if (!known)
        start_job.uses_mpi = start_was_launched();
    else if (launch.size > 1)
        start_job.uses_mpi = launch.local_size != launch.size || parcc_settings.messages_only ||
                             &parcc_needs_mpi != NULL;
    if (start_job.uses_mpi)
        return parcc_cluster_start(&start_job.roster);
    parcc_settings_check_weights(launch.size, launch.rank == 0);
    start_job.roster = (struct parcc_roster){
        launch.job, launch.rank, launch.size, parcc_settings.weights.items, NULL, true};
    return launch.rank;
}

static void start_give_up(const char *reason)
{
    if (parcc_retire() && parcc_region_close())
        fprintf(stderr, "parcc: %s, so every loop runs as written\n", reason);
}

/* UCX, which MPI libraries load, takes over fatal signals and SIGHUP before any call to MPI. */
static void start_restore_signals(void)
{
    void (*release)(void) = NULL;
    if (parcc_libc_dlsym)
        release = (void (*)(void))parcc_libc_dlsym(NULL, "ucs_debug_disable_signals");
    if (release)
        release();
}

/* A program starts with errno and the exception flags clear, whatever MPI's libraries did. */
PARCC_SHARED void parcc_start(void)
{
    struct parcc_fp fp = parcc_fp_get();
    if (start_job.started)
        return;
    start_job.started = true;
    start_restore_signals();
    bool sees_memory = parcc_memory_start();
    int rank = start_find_ranks();
    parcc_fails_by_signal = start_job.uses_mpi;
    if (rank > 0)
        start_worker();
    start_rank_zero(sees_memory);
    if (!sees_memory)
        start_give_up("there is no /proc");
    fp.flags = 0;
    parcc_fp_set(fp);
    errno = 0;
}

static bool start_is_rank_zero(void)
{
    return start_job.process == PARCC_SYSCALL(SYS_getpid);
}

static bool start_close_regions(void)
{
    int waited;
    for (waited = 0; !parcc_region_close(); waited++) {
        if (waited == START_EXIT_PATIENCE)
            return false;
        parcc_os_nap(1000000);
    }
    return true;
}

static void start_dismiss_ranks(void)
{
    start_job.retired = true;
    parcc_fleet_quit();
    parcc_crew_dismiss();
    parcc_crew_forget();
    if (start_job.uses_mpi)
        parcc_cluster_finish();
    start_job.uses_mpi = parcc_fails_by_signal = false;
}

PARCC_SHARED bool parcc_retire(void)
{
    struct parcc_fp fp = parcc_fp_get();
    int error = errno;
    if (start_job.retired || !start_is_rank_zero())
        return true;
    if (!start_close_regions())
        return false;
    parcc_share_stop();
    if (!start_job.retired)
        start_dismiss_ranks();
    parcc_witness_dismiss();
    parcc_node_leave();
    parcc_memory_forget();
    parcc_region_open();
    parcc_fp_set(fp);
    errno = error;
    return true;
}

PARCC_SHARED void parcc_finish(void)
{
    if (!start_is_rank_zero())
        return;
    start_job.process = 0;
    parcc_profile_write();
    if (start_job.uses_mpi && !start_close_regions()) {
        fflush(NULL);
        parcc_fail("the program exited in the middle of a loop, so MPI cannot be finished");
    }
    if (start_job.uses_mpi)
        start_dismiss_ranks();
    parcc_witness_dismiss();
}

PARCC_SHARED void parcc_check_contraction(double (*square_less_one)(double))
{
    struct parcc_fp fp = parcc_fp_get();
    volatile double step = 1.0 / (1 << 30);
    if (parcc_fp_can_fuse() && square_less_one(1 + step) != 2 * step)
        start_give_up("this was built with -ffp-contract=fast");
    parcc_fp_set(fp);
}

typedef void (*start_hook)(void);

/* The linker's bounds of the constructors and destructors, and a constructor of libgcc's. */
extern const start_hook start_constructors[] __asm__("__init_array_start");
extern const start_hook start_constructors_end[] __asm__("__init_array_end");
extern const start_hook start_destructors[] __asm__("__fini_array_start");
extern const start_hook start_destructors_end[] __asm__("__fini_array_end");
void start_probe_processor(void) __asm__("__cpu_indicator_init") __attribute__((__weak__));

/* The compiler's start files bring one of each kind. */
static bool start_has_strangers(const start_hook *hook, const start_hook *end)
{
    int strangers = -1;
    for (; hook < end; hook++)
        strangers +=
            *hook != parcc_start && *hook != parcc_finish && *hook != start_probe_processor;
    return strangers > 0;
}

PARCC_SHARED int parcc_is_alone(void)
{
    return !start_has_strangers(start_constructors, start_constructors_end) &&
           !start_has_strangers(start_destructors, start_destructors_end);
}

/* Priority 100 is the last that belongs to the implementation, so the program's all come inside. */
static void (*start_first)(void)
    __attribute__((__section__(".init_array.00100"), __used__)) = parcc_start;
static void (*start_last)(void)
    __attribute__((__section__(".fini_array.00100"), __used__)) = parcc_finish;
