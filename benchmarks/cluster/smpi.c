/* Starts a translated program under SimGrid's SMPI, in place of the runtime's start.c.
 *
 * SMPI runs every rank in one process, each in its own copy of a shared object, and calls their
 * `main`. So workers are diverted here, each of its ranks is a site, and the mirrors lie side by
 * side. The generated code, the cost model and the message path are the usual ones. */
#include "itermap/crew.h"
#include "itermap/fleet.h"
#include "itermap/profile.h"
#include "itermap/settings.h"
#include "itermap/site.h"

#include "shmdev/heap.h"

#include <limits.h>
#include <time.h>

#define HEAP_BEGIN ((uintptr_t)1 << 46)
#define HEAP_SIZE ((uintptr_t)1 << 35)
#define MIRROR_SPACING (2 * (long)HEAP_SIZE)

int simulated_main(int argc, char **argv); /* the program's, renamed */
extern char image_begin[] __asm__("__ehdr_start"), image_end[] __asm__("_end");

long parcc_threshold = 3000;

static bool clock_stopped;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static struct timespec last;
    int status = clock_stopped ? 0 : smpi_clock_gettime(clock, &last);
    *time = last;
    return status;
}

/* Polling would take most of the simulator's time, and the runtime polls only to wait. */
int MPI_Testall(int count, MPI_Request *requests, int *done, MPI_Status *statuses)
{
    *done = true;
    return MPI_Waitall(count, requests, statuses);
}

void make_pages(struct parcc_range range) __asm__("__real_parcc_huge_make_all");
void make_pages_untimed(struct parcc_range range) __asm__("__wrap_parcc_huge_make_all");

/* SMPI does not charge a receive for its page faults, so these, which replace them, are free too.
 */
void make_pages_untimed(struct parcc_range range)
{
    smpi_bench_end();
    clock_stopped = true;
    make_pages(range);
    clock_stopped = false;
    smpi_bench_begin();
}

static struct parcc_range whole_pages(uintptr_t begin, uintptr_t end)
{
    uintptr_t page = parcc_os_page_size();
    return (struct parcc_range){begin & -page, parcc_round_up(end, page)};
}

static void describe_memory(struct parcc_windows *windows, uintptr_t frame)
{
    struct parcc_layout *layout = &parcc_layout;
    layout->image = whole_pages((uintptr_t)image_begin, (uintptr_t)image_end);
    layout->data = layout->image.begin;
    layout->heap = (struct parcc_range){HEAP_BEGIN, HEAP_BEGIN};
    layout->heap_limit = HEAP_BEGIN + HEAP_SIZE;
    layout->physical = HEAP_SIZE;
    *windows = (struct parcc_windows){{layout->image,
                                       {HEAP_BEGIN, layout->heap_limit},
                                       whole_pages(frame - PARCC_HUGE_PAGE, frame)}};
    parcc_zone_widen(PARCC_ZONE_IMAGE, (struct parcc_range){1, UINTPTR_MAX}); /* no fences */
}

static void serve(const struct parcc_windows *windows, int rank)
{
    long offset = -rank * MIRROR_SPACING;
    int file = parcc_mirror_file();
    for (int i = 0; i < PARCC_WINDOWS; i++) {
        struct parcc_range window = windows->ranges[i];
        if (!parcc_os_map(window.begin + offset, window.end - window.begin, file, window.begin))
            parcc_fail("no room for the mirror of rank %d", rank);
    }
    parcc_site_serve(&(struct parcc_mirror){*windows, file, offset});
}

static void lead(int size)
{
    struct parcc_site *sites = parcc_alloc(size, sizeof *sites, false);
    int cores = parcc_crew_cores();
    for (int i = 0; i < size; i++)
        sites[i] = (struct parcc_site){cores, cores, cores, parcc_libm_identity(), LONG_MAX};
    parcc_fleet_start(sites, size);
    parcc_release(sites);
    parcc_heap_start();
    if (parcc_settings.profile)
        parcc_profile_start(parcc_settings.profile);
}

int main(int argc, char **argv)
{
    struct parcc_windows windows;
    int rank, size, status = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    parcc_settings_read(rank == 0);
    parcc_link_open(MPI_COMM_WORLD);
    describe_memory(&windows, (uintptr_t)__builtin_frame_address(0));
    parcc_link_broadcast(&windows, sizeof windows, MPI_COMM_WORLD);
    if (rank > 0) {
        serve(&windows, rank);
    } else {
        lead(size);
        status = simulated_main(argc, argv);
        parcc_profile_write();
        parcc_fleet_quit();
    }
    MPI_Finalize();
    return status;
}
