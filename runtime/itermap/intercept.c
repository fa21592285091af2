/* A job fails or hangs if rank 0 ends, replaces itself or loses its descriptors while MPI is
 * running. So the functions that do such things let the other ranks go first. */
#include "itermap/intercept.h"

#include "itermap/start.h"
#include "itermap/support.h"
#include "shmdev/libc.h"

#include <stdarg.h>

enum { INTERCEPT_DESCRIPTORS = 256, INTERCEPT_F_GETFD = 1 };

extern int(__cxa_at_quick_exit)(void (*)(void), void *);

/* Those that were open when the program began. */
static bool intercept_inherited[INTERCEPT_DESCRIPTORS];

static int (*intercept_libc_execvpe)(const char *, char *const *, char *const *);

/* Done at start-up too, since dlsym is not safe in a signal handler or a child of vfork. */
static bool intercept_find_execvpe(void)
{
    return intercept_libc_execvpe || parcc_os_next_function(&intercept_libc_execvpe, "execvpe");
}

/* A thread of MPI's would keep the process alive after the program's last has ended. */
static void intercept_main_thread_exit(void *value)
{
    (void)value;
    while (!parcc_retire())
        continue;
}

PARCC_SHARED void parcc_intercept_start(void)
{
    unsigned key;
    int fd;
    for (fd = 3; fd < INTERCEPT_DESCRIPTORS; fd++)
        intercept_inherited[fd] = PARCC_SYSCALL(SYS_fcntl, fd, INTERCEPT_F_GETFD) >= 0;
    intercept_find_execvpe();
    __cxa_at_quick_exit(parcc_finish, NULL);
    if (parcc_libc_pthread_key_create &&
        parcc_libc_pthread_key_create(&key, intercept_main_thread_exit) == 0)
        parcc_libc_pthread_setspecific(key, intercept_inherited);
}

/* These two run no destructor. */
void parcc_exit_posix(int status) __asm__("_exit");
void parcc_exit_iso(int status) __asm__("_Exit");

PARCC_SHARED void parcc_exit_posix(int status)
{
    parcc_finish();
    parcc_exit(status);
}

PARCC_SHARED void parcc_exit_iso(int status)
{
    parcc_exit_posix(status);
}

/* Each of the rest is given libc's name at the end, if the program has not taken it. */
#define INTERCEPTOR static __attribute__((__unused__))

static void intercept_before_closing(int fd)
{
    if (fd >= 0 && fd < INTERCEPT_DESCRIPTORS && intercept_inherited[fd])
        parcc_retire();
}

/* A program that closes what is not open is sweeping, and may reach what MPI has opened since. */
INTERCEPTOR int intercept_close(int fd)
{
    intercept_before_closing(fd);
    int result = (int)parcc_libc_syscall(SYS_close, (long)fd);
    if (result < 0 && errno == EBADF && fd > 2)
        parcc_retire();
    return result;
}

INTERCEPTOR int intercept_close_range(unsigned first, unsigned last, int flags)
{
    parcc_retire();
    return (int)parcc_libc_syscall(SYS_close_range, (long)first, (long)last, (long)flags);
}

INTERCEPTOR void intercept_closefrom(int first)
{
    int fd = PARCC_MAX(first, 0);
    if (intercept_close_range(fd, ~0U, 0) < 0) /* before Linux 5.9 */
        for (; (uintptr_t)fd < parcc_os_limit(PARCC_LIMIT_DESCRIPTORS); fd++)
            parcc_os_close(fd);
}

INTERCEPTOR int intercept_dup3(int from, int to, int flags)
{
    intercept_before_closing(to);
    return (int)parcc_libc_syscall(SYS_dup3, (long)from, (long)to, (long)flags);
}

INTERCEPTOR int intercept_dup2(int from, int to)
{
    if (from != to)
        return intercept_dup3(from, to, 0);
    return parcc_libc_syscall(SYS_fcntl, (long)from, (long)INTERCEPT_F_GETFD) < 0 ? -1 : to;
}

/* The exec family comes down to these three. */

INTERCEPTOR int intercept_execve(const char *path, char *const *arguments, char *const *environment)
{
    parcc_retire();
    return (int)parcc_libc_syscall(SYS_execve, path, arguments, environment);
}

INTERCEPTOR int intercept_execveat(int folder, const char *path, char *const *arguments,
                                   char *const *environment, int flags)
{
    parcc_retire();
    return (int)parcc_libc_syscall(SYS_execveat, (long)folder, path, arguments, environment,
                                   (long)flags);
}

INTERCEPTOR int intercept_execvpe(const char *name, char *const *arguments,
                                  char *const *environment)
{
    parcc_retire();
    if (intercept_find_execvpe())
        return intercept_libc_execvpe(name, arguments, environment);
    errno = ENOSYS;
    return -1;
}

INTERCEPTOR int intercept_execv(const char *path, char *const *arguments)
{
    return intercept_execve(path, arguments, parcc_libc_environ);
}

INTERCEPTOR int intercept_execvp(const char *name, char *const *arguments)
{
    return intercept_execvpe(name, arguments, parcc_libc_environ);
}

INTERCEPTOR int intercept_fexecve(int fd, char *const *arguments, char *const *environment)
{
    if (fd >= 0 && arguments && environment)
        return intercept_execveat(fd, "", arguments, environment, PARCC_AT_EMPTY_PATH);
    errno = EINVAL;
    return -1;
}

static int intercept_count_arguments(const char *first, va_list others)
{
    int count = 1;
    for (; first; count++)
        first = va_arg(others, const char *);
    return count;
}

/* Defines a function that gathers its `arguments` and then makes `call`. A child of vfork may use
 * it, so it cannot allocate. */
#define INTERCEPT_LISTED(name, call)                                                               \
    INTERCEPTOR int name(const char *path, char *first, ...)                                       \
    {                                                                                              \
        va_list others;                                                                            \
        int i, result;                                                                             \
        va_start(others, first);                                                                   \
        char *arguments[intercept_count_arguments(first, others)];                                 \
        va_end(others);                                                                            \
        va_start(others, first);                                                                   \
        for (i = 0, arguments[0] = first; arguments[i]; i++)                                       \
            arguments[i + 1] = va_arg(others, char *);                                             \
        result = call;                                                                             \
        va_end(others);                                                                            \
        return result;                                                                             \
    }

INTERCEPT_LISTED(intercept_execl, intercept_execv(path, arguments))
INTERCEPT_LISTED(intercept_execlp, intercept_execvp(path, arguments))
INTERCEPT_LISTED(intercept_execle, intercept_execve(path, arguments, va_arg(others, char **)))

/* MPI closes its own descriptors, so only the program's calls are caught. */
PARCC_INTERPOSE(close, intercept_close, "hidden");
PARCC_INTERPOSE(close_range, intercept_close_range, "hidden");
PARCC_INTERPOSE(closefrom, intercept_closefrom, "hidden");
PARCC_INTERPOSE(dup2, intercept_dup2, "hidden");
PARCC_INTERPOSE(dup3, intercept_dup3, "hidden");

PARCC_INTERPOSE(execl, intercept_execl, "default");
PARCC_INTERPOSE(execle, intercept_execle, "default");
PARCC_INTERPOSE(execlp, intercept_execlp, "default");
PARCC_INTERPOSE(execv, intercept_execv, "default");
PARCC_INTERPOSE(execve, intercept_execve, "default");
PARCC_INTERPOSE(execveat, intercept_execveat, "default");
PARCC_INTERPOSE(execvp, intercept_execvp, "default");
PARCC_INTERPOSE(execvpe, intercept_execvpe, "default");
PARCC_INTERPOSE(fexecve, intercept_fexecve, "default");
