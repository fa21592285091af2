/* After a crash nothing in the process can be trusted, so the handler starts a new one. */
#define _GNU_SOURCE
#include "crash.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const char marker[] = "PARCC_CRASHED";

/* A signal handler takes no arguments. */
static char **saved_argv, **saved_environment;

static void restart(int signal)
{
    execve("/proc/self/exe", saved_argv, saved_environment);
    raise(signal);
}

bool crash_restart_on_failure(char **argv)
{
    if (g_getenv(marker)) {
        g_unsetenv(marker);
        return true;
    }
    saved_argv = argv;
    saved_environment = g_environ_setenv(g_get_environ(), marker, "1", true);
    /* Otherwise libclang displaces these handlers, and parses where they have no stack. */
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    g_setenv("LIBCLANG_NOTHREADS", "1", true);

    static char stack[1 << 16]; /* the crash may be an overflow of the usual one */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    struct sigaction action = {.sa_handler = restart,
                               .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESETHAND};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
    return false;
}
