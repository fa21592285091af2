/* In-place sharing and pinning, under the launcher. */
#include "check.h"
#include "job.h"

#include "shmdev/heap.h"
#include "shmdev/share.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static char data[5000] = {3}, early[2 * MIB], sparse[256 * MIB];

__attribute__((constructor(101))) static void write_before_sharing(void)
{
    early[MIB] = 7;
}

static void check_shared(char *bytes, size_t size)
{
    memset(bytes, 1, size);
    CHECK(job_add(bytes, size, 1) == (long)size && bytes[0] == 2 && bytes[size - 1] == 2);
}

static size_t resident(void)
{
    struct stat status;
    CHECK(fstat(job_node.memory, &status) == 0);
    return (size_t)status.st_blocks * 512;
}

static void test_data(void)
{
    static const char constants[] = {1, 2, 3};
    CHECK(job_add(constants, sizeof constants, 0) == 6);
    CHECK(job_add(data, sizeof data, 1) == 3 && data[0] == 4);
    CHECK(job_add(early, sizeof early, 1) == 7 && early[MIB] == 8);
    char *block = strdup("allocated inside libc");
    check_shared(block, strlen(block));
    block = reallocarray(block, 5, MIB);
    check_shared(block, 5 * MIB);
    free(block);
}

static void test_stack(void)
{
    char local[MIB];
    check_shared(local, sizeof local);
}

static void test_command_line(void)
{
    char text[4096];
    CHECK(strstr(parcc_os_read("/proc/self/cmdline", text, sizeof text), "shmdev-share"));
}

static void test_sparse(void)
{
    char *zeros = calloc(2048, MIB);
    for (size_t at = 0; at < 2048 * MIB; at += MIB)
        zeros[at] = sparse[at / 8] = 1;
    usleep(50000);
    CHECK(job_add(zeros, 2, 0) == 1 && job_add(sparse, 2, 0) == 1 && resident() < 48 * MIB);
    free(zeros);
}

static void test_returned(void)
{
    size_t before = resident();
    char *block = malloc(96 * MIB);
    memset(block, 1, 96 * MIB);
    CHECK(job_add(block, 1, 0) == 1 && resident() > before + 64 * MIB);
    free(block);
    CHECK(resident() < before + 48 * MIB);
}

/* Waits, under the launcher's time limit, for pages beyond those that it has touched. */
static void test_run_ahead(void)
{
    size_t before = resident();
    char *block = memset(malloc(64 * MIB), 1, 3 * MIB);
    while (resident() < before + 7 * MIB)
        usleep(1000);
    free(block);
}

static int descend(int megabytes)
{
    volatile char frame[MIB];
    frame[0] = 1;
    return megabytes ? descend(megabytes - 1) + frame[0] : 0;
}

/* Beyond the gibibyte that is shared. */
static void test_unlimited_stack(void)
{
    CHECK(descend(1100) == 1100);
}

static void test_raised_stack(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
    limit.rlim_cur = 64 * MIB;
    CHECK(setrlimit(RLIMIT_STACK, &limit) == 0 && descend(50) == 50);
}

/* Under a limit of 2 GiB, more than the heap's half of it. */
static void test_most_addresses(void)
{
    char *volatile block = malloc(1400 * MIB);
    CHECK(block);
    free(block);
}

static void test_fork(void)
{
    volatile char local = 1, *block = calloc(1, MIB);
    int status;
    CHECK(system("true") == 0 && job_add(data, 1, 0) == data[0]);
    data[1] = 1;
    pid_t child = fork();
    CHECK(child >= 0 && local == 1 && data[1] == 1 && block[MIB / 2] == 0);
    if (child == 0) {
        local = data[1] = block[MIB / 2] = 2;
        _exit(!memset(malloc(8 * MIB), 1, 8 * MIB));
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(local == 1 && data[1] == 1 && block[MIB / 2] == 0 && !parcc_share_hold());
    free((void *)block);
    block = calloc(8, MIB);
    CHECK(block[4 * MIB] == 0 && parcc_node_alive(&job_node, 1));
    free((void *)block);
}

static void test_unshared(void)
{
    char *block = malloc(MIB);
    CHECK(job_node.memory < 0 && !parcc_heap_holds(block) && !parcc_share_hold());
    struct parcc_range extent = parcc_memory_object((uintptr_t)block + 5);
    CHECK(parcc_range_holds(extent, (uintptr_t)block, (uintptr_t)block + MIB));
    free(block);
}

static void test_pinning(void)
{
    if (job_node.cores == 1)
        return;
    CHECK(job_processor(0) == -1);
    for (int rank = 1; rank < job_node.size; rank++) {
        CHECK((job_node.size > job_node.cores) == (job_processor(rank) == -1));
        for (int other = 1; other < rank; other++)
            CHECK(job_processor(rank) == -1 || job_processor(rank) != job_processor(other));
    }
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {{"data", test_data},
                                             {"stack", test_stack},
                                             {"command-line", test_command_line},
                                             {"sparse", test_sparse},
                                             {"run-ahead", test_run_ahead},
                                             {"returned", test_returned},
                                             {"unlimited-stack", test_unlimited_stack},
                                             {"raised-stack", test_raised_stack},
                                             {"most-addresses", test_most_addresses},
                                             {"fork", test_fork},
                                             {"unshared", test_unshared},
                                             {"pinning", test_pinning},
                                             {NULL, NULL}};
    (void)count;
    return run_cases(cases, arguments);
}
