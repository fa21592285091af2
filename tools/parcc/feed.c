/* Names standard input by a path in /proc. A file or a terminal can be opened again; anything else
 * is pumped through a pipe, so that a program which reads nothing never waits for the end. */
#define _GNU_SOURCE
#include "feed.h"

#include "complain.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Pump {
    FILE *copy, *pipe;
} Pump;

static bool put(FILE *file, const char *block, ssize_t size)
{
    return !file || (fwrite(block, (size_t)size, 1, file) == 1 && fflush(file) == 0);
}

static void *run_pump(void *data)
{
    g_autofree Pump *pump = data;
    char block[1 << 16];
    ssize_t size = 0;
    do
        size = read(STDIN_FILENO, block, sizeof block);
    while (size > 0 && put(pump->copy, block, size) && put(pump->pipe, block, size));
    fclose(pump->pipe);
    return NULL;
}

static void start_pump(Pump pump)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all); /* signals are for the main thread */
    pthread_sigmask(SIG_BLOCK, &all, &before);
    g_thread_unref(g_thread_new("feed", run_pump, g_memdup2(&pump, sizeof pump)));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static const char *descriptor_path(Arena *arena, int descriptor)
{
    return arena_printf(arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

Feed feed_start(Arena *arena, const char *copy)
{
    const char *direct = descriptor_path(arena, STDIN_FILENO);
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0) /* it is closed, and the pipe would take its place */
        return (Feed){"/dev/null", "/dev/null"};
    bool whole_file = S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    if ((whole_file || (!copy && isatty(STDIN_FILENO))) && access(direct, R_OK) == 0)
        return (Feed){direct, direct};

    int ends[2];
    FILE *record = NULL;
    if (pipe2(ends, O_CLOEXEC) != 0 || (copy && !(record = fopen(copy, "we")))) {
        fail("cannot pass on standard input: %s", g_strerror(errno));
        return (Feed){0};
    }
    start_pump((Pump){record, fdopen(ends[1], "w")});
    return (Feed){descriptor_path(arena, ends[0]), copy};
}
