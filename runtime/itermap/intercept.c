/* A job fails or hangs if rank 0 ends, replaces itself or loses its descriptors while MPI is
 * running, and a child that libc's fork did not make would share its parent's memory. So the other
 * ranks are let go before any such system call. libc makes its calls in line, so each function that
 * leads to one is defined here again. */
#include "itermap/intercept.h"

#include "itermap/start.h"
#include "itermap/support.h"
#include "shmdev/libc.h"

#include <stdarg.h>

enum { INTERCEPT_DESCRIPTORS = 256, INTERCEPT_F_GETFD = 1 };

extern int(__cxa_at_quick_exit)(void (*)(void), void *);

/* Those that were open when the program began. */
static bool intercept_inherited[INTERCEPT_DESCRIPTORS];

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
    __cxa_at_quick_exit(parcc_finish, NULL);
    if (parcc_libc_pthread_key_create &&
        parcc_libc_pthread_key_create(&key, intercept_main_thread_exit) == 0)
        parcc_libc_pthread_setspecific(key, intercept_inherited);
}

static void intercept_before_closing(int fd)
{
    if (fd >= 0 && fd < INTERCEPT_DESCRIPTORS && intercept_inherited[fd])
        parcc_retire();
}

static void intercept_before(long number, const long *arguments)
{
    switch (number) {
    case SYS_exit_group:
        parcc_finish();
        break;
    case SYS_close:
        intercept_before_closing((int)arguments[0]);
        break;
#ifdef SYS_dup2
    case SYS_dup2:
#endif
    case SYS_dup3:
        intercept_before_closing((int)arguments[1]);
        break;
#ifdef SYS_fork
    case SYS_fork:
#endif
    case SYS_clone:
    case SYS_clone3:
    case SYS_close_range:
    case SYS_execve:
    case SYS_execveat:
        parcc_retire();
        break;
    default:
        break;
    }
}

/* As syscall(2). A program that closes what is not open is sweeping, and may reach what MPI has
 * opened since the start. */
static long intercept_call(long number, long a, long b, long c, long d, long e, long f)
{
    enum { INTERCEPT_LAST_ERROR = 4095 };
    intercept_before(number, (long[]){a, b});
    long result = parcc_os_call(number, a, b, c, d, e, f);
    if (number == SYS_close && result == -EBADF && (int)a > 2)
        parcc_retire();
    if (result >= 0 || result < -INTERCEPT_LAST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

#define INTERCEPT_CALL(...) ((int)PARCC_PADDED_CALL(intercept_call, __VA_ARGS__))

void parcc_exit_posix(int status) __asm__("_exit");
void parcc_exit_iso(int status) __asm__("_Exit");

PARCC_SHARED void parcc_exit_posix(int status)
{
    for (;;)
        (void)INTERCEPT_CALL(SYS_exit_group, status);
}

PARCC_SHARED void parcc_exit_iso(int status)
{
    parcc_exit_posix(status);
}

/* Each of the rest is given libc's name at the end, if the program has not taken it. */
#define INTERCEPTOR static __attribute__((__unused__))

INTERCEPTOR long intercept_syscall(long number, ...)
{
    va_list others;
    long a[6];
    int i;
    va_start(others, number);
    for (i = 0; i < PARCC_LENGTH(a); i++)
        a[i] = va_arg(others, long);
    va_end(others);
    return intercept_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

INTERCEPTOR int intercept_close(int fd)
{
    return INTERCEPT_CALL(SYS_close, fd);
}

INTERCEPTOR int intercept_close_range(unsigned first, unsigned last, int flags)
{
    return INTERCEPT_CALL(SYS_close_range, first, last, flags);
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
    return INTERCEPT_CALL(SYS_dup3, from, to, flags);
}

INTERCEPTOR int intercept_dup2(int from, int to)
{
    if (from != to)
        return intercept_dup3(from, to, 0);
    return INTERCEPT_CALL(SYS_fcntl, from, INTERCEPT_F_GETFD) < 0 ? -1 : to;
}

/* Defines one that does too much to be written again, and so calls libc's. */
#define INTERCEPT_FORWARDED(name, parameters, arguments)                                           \
    INTERCEPTOR int intercept_##name parameters                                                    \
    {                                                                                              \
        __typeof__(&intercept_##name) own;                                                         \
        parcc_retire();                                                                            \
        if (parcc_os_next_function(&own, #name))                                                   \
            return own arguments;                                                                  \
        errno = ENOSYS;                                                                            \
        return -1;                                                                                 \
    }

INTERCEPT_FORWARDED(_Fork, (void), ())
INTERCEPT_FORWARDED(daemon, (int keeps_folder, int keeps_streams), (keeps_folder, keeps_streams))
INTERCEPT_FORWARDED(execvpe, (const char *file, char *const *arguments, char *const *environment),
                    (file, arguments, environment))

INTERCEPTOR int intercept_execve(const char *path, char *const *arguments, char *const *environment)
{
    return INTERCEPT_CALL(SYS_execve, path, arguments, environment);
}

INTERCEPTOR int intercept_execveat(int folder, const char *path, char *const *arguments,
                                   char *const *environment, int flags)
{
    return INTERCEPT_CALL(SYS_execveat, folder, path, arguments, environment, flags);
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
#ifdef __x86_64__ /* elsewhere parcc_os_call needs libc's */
PARCC_INTERPOSE(syscall, intercept_syscall, "hidden");
#endif

PARCC_INTERPOSE(_Fork, intercept__Fork, "default");
PARCC_INTERPOSE(daemon, intercept_daemon, "default");
PARCC_INTERPOSE(execl, intercept_execl, "default");
PARCC_INTERPOSE(execle, intercept_execle, "default");
PARCC_INTERPOSE(execlp, intercept_execlp, "default");
PARCC_INTERPOSE(execv, intercept_execv, "default");
PARCC_INTERPOSE(execve, intercept_execve, "default");
PARCC_INTERPOSE(execveat, intercept_execveat, "default");
PARCC_INTERPOSE(execvp, intercept_execvp, "default");
PARCC_INTERPOSE(execvpe, intercept_execvpe, "default");
PARCC_INTERPOSE(fexecve, intercept_fexecve, "default");
