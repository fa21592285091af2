/* Spawns and waits, on GLib. */
#define _GNU_SOURCE
#include "process.h"

#include "Support/strings.h"
#include "complain.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static void restore_signals(void *mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
}

enum { STREAMS = 3 };

/* Leaves -1 for a stream that is inherited. */
static bool open_streams(const Process *process, int streams[STREAMS])
{
    const char *paths[STREAMS] = {process->in, process->out, process->err};
    for (int i = 0; i < STREAMS; i++) {
        int mode = i == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
        if (paths[i] && (streams[i] = open(paths[i], mode | O_CLOEXEC, 0600)) < 0)
            return fail("cannot open '%s': %s", paths[i], g_strerror(errno));
    }
    return true;
}

static GStrv environment_of(const Process *process)
{
    GStrv environment = g_get_environ();
    FOR_EACH (setting, process->environment) {
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}

static bool spawn(Arena *arena, const Process *process, sigset_t *mask, GPid *child)
{
    StringList call = {0};
    PUSH(arena, call, process->file ? process->file : process->words.at[0]);
    strings_append(arena, &call, &process->words);
    g_auto(GStrv) environment = environment_of(process);
    /* Other descriptors stay open for make's job server. */
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_FILE_AND_ARGV_ZERO |
                        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        (process->in ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    int streams[STREAMS] = {-1, -1, -1};
    g_autoptr(GError) error = NULL;
    bool ok = open_streams(process, streams) &&
              (g_spawn_async_with_fds(NULL, strings_to_argv(arena, &call), environment, flags,
                                      restore_signals, mask, child, streams[0], streams[1],
                                      streams[2], &error) ||
               fail("%s", error->message));
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return ok;
}

static int await(GPid child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int received = sigwaitinfo(signals, &info);
        /* What the terminal sends, the child has had already. */
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, received);
    }
    return WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

int process_run(Arena *arena, const Process *process)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, there would be no status to wait for */
    fflush(NULL);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    GPid child = 0;
    int status =
        spawn(arena, process, &before, &child) ? await(child, &signals) : STATUS_NOT_STARTED;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

const char *mpi_compiler(void)
{
    const char *chosen = g_getenv("MPICC");
    return chosen && *chosen ? chosen : "mpicc";
}

/* mpicc and mpiexec may be links to different MPIs. So follow the compiler's links, and look beside
 * the last that has a launcher of like name: mpicc.mpich has mpiexec.mpich. */
const char *mpi_launcher(Arena *arena)
{
    const char *launcher = g_getenv("MPIEXEC");
    if (launcher && *launcher)
        return launcher;
    launcher = "mpiexec";
    for (char *path = g_find_program_in_path(mpi_compiler()); path;) {
        g_autofree char *current = path;
        g_autofree char *folder = g_path_get_dirname(current);
        g_autofree char *name = g_path_get_basename(current);
        g_autofree char *target = g_file_read_link(current, NULL);
        if (g_str_has_prefix(name, "mpicc")) {
            const char *beside =
                arena_printf(arena, "%s/mpiexec%s", folder, name + strlen("mpicc"));
            launcher = g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE) ? beside : launcher;
        }
        g_autofree char *base = g_canonicalize_filename(folder, NULL);
        path = target ? g_canonicalize_filename(target, base) : NULL;
    }
    return launcher;
}
