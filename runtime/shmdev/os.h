/* The runtime's view of Linux. The user's text has already fixed which declarations libc's headers
 * give, so everything beyond ISO C is a system call with the kernel's own constants. Nothing here
 * changes errno or, unless it says so, calls malloc. */
#ifndef PARCC_SHMDEV_OS_H
#define PARCC_SHMDEV_OS_H

#include "embedding.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define PARCC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PARCC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PARCC_LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* The addresses [begin, end). */
struct parcc_range {
    uintptr_t begin, end;
};

/* The unit of transparent huge pages, and a multiple of every base page size. */
#define PARCC_HUGE_PAGE ((uintptr_t)2 << 20)

/* PARCC_SYSCALL(SYS_name, arguments...) is the call's result, or minus its error number. */
#define PARCC_SYSCALL(...) PARCC_PADDED_CALL(parcc_os_call, __VA_ARGS__)
#define PARCC_PADDED_CALL(function, ...) PARCC_CALL_7(function, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define PARCC_CALL_7(function, number, a, b, c, d, e, f, ...)                                      \
    function(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long parcc_os_call(long number, long a, long b, long c, long d, long e, long f);

/* Monotonic time in seconds, without entering the kernel. Raises the inexact flag. */
double parcc_os_now(void);
/* The same clock in nanoseconds, which leaves the floating-point flags alone. */
long parcc_os_nanoseconds(void);
void parcc_os_nap(long nanoseconds);

uintptr_t parcc_os_page_size(void);
/* The soft limit on a resource, or UINTPTR_MAX if there is none. */
enum parcc_limit {
    PARCC_LIMIT_FILE = 1,
    PARCC_LIMIT_STACK = 3,
    PARCC_LIMIT_DESCRIPTORS = 7,
    PARCC_LIMIT_ADDRESSES = 9
};
uintptr_t parcc_os_limit(enum parcc_limit resource);

/* Stores in the pointer at `function` the definition of `name` that the executable's own hides.
 * False, with nothing stored, if there is none, as under static linking. May call malloc. */
bool parcc_os_next_function(void *function, const char *name);

enum { PARCC_AT_EMPTY_PATH = 0x1000 };
/* Opens a file for reading, closed on exec. Negative on failure. */
int parcc_os_open(const char *path);
/* Takes the result of a call that makes a descriptor, and keeps it clear of 0, 1 and 2. */
int parcc_os_adopt(long fd);
void parcc_os_close(int fd);
/* Reads the start of a file as a string, which is empty on failure. Returns `text`. */
char *parcc_os_read(const char *path, char *text, size_t size);
/* The numbers of /proc/self/stat, indexed as in proc(5). Zeros on failure. */
enum { PARCC_STATUS_FIELDS = 52 };
void parcc_os_status(uintptr_t fields[PARCC_STATUS_FIELDS]);
/* A sparse file in memory, with no name by which it could outlive its users. Negative on failure.
 */
int parcc_os_memory_file(uintptr_t size);
struct parcc_file_usage {
    uint64_t size, blocks;
};
/* Zeros on failure. */
struct parcc_file_usage parcc_os_file_usage(int fd);
/* Maps `size` writable bytes: of a file, shared, or private zeros if `fd` is negative. A nonzero
 * `address` must be free and is then used. Null on failure. */
void *parcc_os_map(uintptr_t address, uintptr_t size, int fd, uintptr_t file_offset);
/* Replaces whatever is mapped at `range`, in one step, with a writable mapping. */
bool parcc_os_remap(struct parcc_range range, int flags, int fd, uintptr_t file_offset);
void parcc_os_unmap(uintptr_t address, uintptr_t size);

/* For RDMA, MPI libraries remember which pages lie behind an address, and patch libc to learn of
 * changes. So call the first once MPI has started, which may call malloc, and the second whenever a
 * bare system call replaces pages that MPI may have seen. It may discard what is private. */
void parcc_os_track_registrations(void);
void parcc_os_deregister(uintptr_t address, uintptr_t size);

/* Calls `function` on a new stack of `size` bytes. False if there is no memory for one, or under
 * AddressSanitizer, which would print a warning. */
bool parcc_os_on_stack(size_t size, void (*function)(void));
/* Registers handlers, any of them null, as pthread_atfork does. */
void parcc_os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
/* Starts a thread that takes no signals and is never joined. */
bool parcc_os_thread(void *(*function)(void *));

/* Changes the calling thread's set of blocked signals, and returns what it was. */
enum parcc_masking { PARCC_BLOCK, PARCC_UNBLOCK, PARCC_BLOCK_ONLY };
unsigned long parcc_os_mask(enum parcc_masking how, unsigned long signals);
#define PARCC_SIGNAL_BIT(number) (1UL << ((number) - 1))

/* Every signal's disposition, and the calling thread's mask. */
enum { PARCC_SIGNALS = 64 };
struct parcc_signals {
    unsigned long actions[PARCC_SIGNALS][4], blocked;
};
/* Also blocks every signal, so that threads started before the restoring never take one. */
void parcc_os_save_signals(struct parcc_signals *signals);
void parcc_os_restore_signals(const struct parcc_signals *signals);

static __inline__ __attribute__((__unused__)) uintptr_t parcc_round_up(uintptr_t value,
                                                                       uintptr_t power_of_two)
{
    return (value + power_of_two - 1) & -power_of_two;
}

static __inline__ __attribute__((__unused__)) bool parcc_range_holds(struct parcc_range range,
                                                                     uintptr_t begin, uintptr_t end)
{
    return range.begin <= begin && end <= range.end;
}

#endif
