/* System calls, clocks, files, mappings, stacks and signals. */
#include "shmdev/os.h"

#include "shmdev/libc.h"

#include <elf.h>
#include <errno.h>
#include <linux/mman.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

/* The kernel's headers for these clash with libc's. */
enum {
    OS_AT_FDCWD = -100,
    OS_O_CLOEXEC = 02000000,
    OS_MFD_CLOEXEC = 1,
    OS_CLOCK_MONOTONIC = 1,
    OS_SIGSET_SIZE = 8
};

#define OS_SECOND 1000000000L

PARCC_SHARED long parcc_os_call(long number, long a, long b, long c, long d, long e, long f)
{
    long result;
#ifdef __x86_64__ /* in line, so that the runtime can stand in for syscall(2) itself */
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ __volatile__("syscall"
                         : "=a"(result)
                         : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                         : "rcx", "r11", "memory");
#else
    int saved = errno;
    if ((result = parcc_libc_syscall(number, a, b, c, d, e, f)) == -1)
        result = -errno;
    errno = saved;
#endif
    return result;
}

PARCC_SHARED long parcc_os_nanoseconds(void)
{
    struct parcc_timespec now;
    parcc_libc_clock_gettime(OS_CLOCK_MONOTONIC, &now);
    return now.seconds * OS_SECOND + now.nanoseconds;
}

PARCC_SHARED double parcc_os_now(void)
{
    return (double)parcc_os_nanoseconds() * 1e-9;
}

PARCC_SHARED void parcc_os_nap(long nanoseconds)
{
    struct parcc_timespec length = {nanoseconds / OS_SECOND, nanoseconds % OS_SECOND};
    PARCC_SYSCALL(SYS_nanosleep, &length);
}

PARCC_SHARED uintptr_t parcc_os_page_size(void)
{
    return parcc_libc_getauxval(AT_PAGESZ);
}

PARCC_SHARED uintptr_t parcc_os_limit(enum parcc_limit resource)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX, UINT64_MAX};
    PARCC_SYSCALL(SYS_prlimit64, 0, resource, NULL, soft_and_hard);
    return soft_and_hard[0];
}

PARCC_SHARED bool parcc_os_next_function(void *function, const char *name)
{
    void *const search_next = (void *)-1L; /* RTLD_NEXT */
    void *found = parcc_libc_dlsym ? parcc_libc_dlsym(search_next, name) : NULL;
    if (found)
        memcpy(function, &found, sizeof found);
    return found != NULL;
}

/* If the program was started without a standard stream, that descriptor must stay closed. */
PARCC_SHARED int parcc_os_adopt(long fd)
{
    enum { OS_F_DUPFD_CLOEXEC = 1030, OS_FIRST_FREE = 3 };
    if (fd < 0 || fd >= OS_FIRST_FREE)
        return (int)fd;
    long moved = PARCC_SYSCALL(SYS_fcntl, fd, OS_F_DUPFD_CLOEXEC, OS_FIRST_FREE);
    parcc_os_close((int)fd);
    return (int)moved;
}

PARCC_SHARED int parcc_os_open(const char *path)
{
    return parcc_os_adopt(PARCC_SYSCALL(SYS_openat, OS_AT_FDCWD, path, OS_O_CLOEXEC));
}

PARCC_SHARED void parcc_os_close(int fd)
{
    if (fd >= 0)
        PARCC_SYSCALL(SYS_close, fd);
}

PARCC_SHARED char *parcc_os_read(const char *path, char *text, size_t size)
{
    int fd = parcc_os_open(path);
    long length = fd < 0 ? 0 : PARCC_SYSCALL(SYS_read, fd, text, size - 1);
    text[length < 0 ? 0 : length] = '\0';
    parcc_os_close(fd);
    return text;
}

/* Field 2 is a name in brackets, which may hold anything. */
PARCC_SHARED void parcc_os_status(uintptr_t fields[PARCC_STATUS_FIELDS])
{
    char text[21 * PARCC_STATUS_FIELDS];
    const char *at = strrchr(parcc_os_read("/proc/self/stat", text, sizeof text), ')');
    int i;
    memset(fields, 0, PARCC_STATUS_FIELDS * sizeof *fields);
    for (i = 3; at && i < PARCC_STATUS_FIELDS && (at = strchr(at, ' ')); i++)
        fields[i] = strtoul(++at, NULL, 10);
}

PARCC_SHARED int parcc_os_memory_file(uintptr_t size)
{
    /* Exceeding `ulimit -f` would raise SIGXFSZ. */
    if (size > parcc_os_limit(PARCC_LIMIT_FILE))
        return -1;
    int fd = parcc_os_adopt(PARCC_SYSCALL(SYS_memfd_create, "parcc", OS_MFD_CLOEXEC));
    if (fd >= 0 && PARCC_SYSCALL(SYS_ftruncate, fd, size) == 0)
        return fd;
    parcc_os_close(fd);
    return -1;
}

PARCC_SHARED struct parcc_file_usage parcc_os_file_usage(int fd)
{
    enum { OS_STATX_SIZE_AND_BLOCKS = 0x600 };
    struct {
        uint64_t before[5];
        struct parcc_file_usage usage;
        uint64_t after[25];
    } status = {{0}, {0, 0}, {0}};
    PARCC_SYSCALL(SYS_statx, fd, "", PARCC_AT_EMPTY_PATH, OS_STATX_SIZE_AND_BLOCKS, &status);
    return status.usage;
}

PARCC_SHARED void *parcc_os_map(uintptr_t address, uintptr_t size, int fd, uintptr_t file_offset)
{
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    long mapped = PARCC_SYSCALL(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                                flags | (address ? MAP_FIXED_NOREPLACE : 0), fd, file_offset);
    if (mapped < 0)
        return NULL;
    if (!address || (uintptr_t)mapped == address)
        return (void *)mapped;
    /* Old kernels and valgrind take the address for a hint. */
    parcc_os_unmap(mapped, size);
    return NULL;
}

PARCC_SHARED bool parcc_os_remap(struct parcc_range range, int flags, int fd, uintptr_t file_offset)
{
    return range.begin == range.end ||
           PARCC_SYSCALL(SYS_mmap, range.begin, range.end - range.begin, PROT_READ | PROT_WRITE,
                         flags | MAP_FIXED | MAP_NORESERVE, fd, file_offset) >= 0;
}

PARCC_SHARED void parcc_os_unmap(uintptr_t address, uintptr_t size)
{
    PARCC_SYSCALL(SYS_munmap, address, size);
}

static int (*os_libc_madvise)(void *address, size_t size, int advice);

PARCC_SHARED void parcc_os_track_registrations(void)
{
    parcc_os_next_function(&os_libc_madvise, "madvise");
}

PARCC_SHARED void parcc_os_deregister(uintptr_t address, uintptr_t size)
{
    int saved = errno;
    if (os_libc_madvise && size > 0)
        os_libc_madvise((void *)address, size, MADV_DONTNEED);
    errno = saved;
}

PARCC_SHARED bool parcc_os_on_stack(size_t size, void (*function)(void))
{
    ucontext_t caller, callee;
    uintptr_t guard = parcc_os_page_size();
    bool possible = !&parcc_asan_marker && getcontext(&callee) == 0;
    char *stack = possible ? parcc_os_map(0, guard + size, -1, 0) : NULL;
    if (!stack)
        return false;
    PARCC_SYSCALL(SYS_mprotect, stack, guard, PROT_NONE);
    callee.uc_stack.ss_sp = stack + guard;
    callee.uc_stack.ss_size = size;
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
    parcc_os_unmap((uintptr_t)callee.uc_stack.ss_sp - guard, guard + size);
    return true;
}

PARCC_SHARED void parcc_os_at_fork(void (*before)(void), void (*in_parent)(void),
                                   void (*in_child)(void))
{
    parcc_libc_pthread_atfork(before, in_parent, in_child);
}

PARCC_SHARED unsigned long parcc_os_mask(enum parcc_masking how, unsigned long signals)
{
    unsigned long before = 0;
    PARCC_SYSCALL(SYS_rt_sigprocmask, how, &signals, &before, OS_SIGSET_SIZE);
    return before;
}

/* libc keeps two real-time signals for its threads, and sets their handlers when it needs them.
 * setuid and its kin wait for every thread to take one. */
#define OS_LIBCS_SIGNALS (PARCC_SIGNAL_BIT(32) | PARCC_SIGNAL_BIT(33))

PARCC_SHARED bool parcc_os_thread(void *(*function)(void *))
{
    unsigned long blocked = parcc_os_mask(PARCC_BLOCK, ~OS_LIBCS_SIGNALS), thread;
    bool started =
        parcc_libc_pthread_create && parcc_libc_pthread_create(&thread, NULL, function, NULL) == 0;
    parcc_os_mask(PARCC_BLOCK_ONLY, blocked);
    return started;
}

PARCC_SHARED void parcc_os_save_signals(struct parcc_signals *signals)
{
    int number;
    for (number = 1; number <= PARCC_SIGNALS; number++)
        PARCC_SYSCALL(SYS_rt_sigaction, number, NULL, signals->actions[number - 1], OS_SIGSET_SIZE);
    signals->blocked = parcc_os_mask(PARCC_BLOCK, ~OS_LIBCS_SIGNALS);
}

PARCC_SHARED void parcc_os_restore_signals(const struct parcc_signals *signals)
{
    int number;
    for (number = 1; number <= PARCC_SIGNALS; number++)
        if (!(PARCC_SIGNAL_BIT(number) & OS_LIBCS_SIGNALS))
            PARCC_SYSCALL(SYS_rt_sigaction, number, signals->actions[number - 1], NULL,
                          OS_SIGSET_SIZE);
    parcc_os_mask(PARCC_BLOCK_ONLY, signals->blocked);
}
