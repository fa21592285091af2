/* The functions and data beyond ISO C that the runtime takes from libc, under names of its own:
 * libc's headers may or may not have declared the usual ones by now. */
#ifndef PARCC_SHMDEV_LIBC_H
#define PARCC_SHMDEV_LIBC_H

struct parcc_timespec {
    long seconds, nanoseconds;
};

long parcc_libc_syscall(long number, ...) __asm__("syscall");
int parcc_libc_clock_gettime(int clock, struct parcc_timespec *time) __asm__("clock_gettime");
int parcc_libc_sched_getcpu(void) __asm__("sched_getcpu");
unsigned long parcc_libc_getauxval(unsigned long type) __asm__("getauxval");
int parcc_libc_pthread_atfork(void (*before)(void), void (*in_parent)(void),
                              void (*in_child)(void)) __asm__("pthread_atfork");
extern char **parcc_libc_environ __asm__("__environ");
/* Just above the main thread's first frame. */
extern void *parcc_libc_stack_end __asm__("__libc_stack_end");

/* Weak, because before glibc 2.34 they are in libraries that the program need not link. */
void *parcc_libc_dlsym(void *handle, const char *name) __asm__("dlsym") __attribute__((__weak__));
int parcc_libc_pthread_create(unsigned long *thread, const void *attributes,
                              void *(*function)(void *), void *argument) __asm__("pthread_create")
    __attribute__((__weak__));
int parcc_libc_pthread_key_create(unsigned *key,
                                  void (*destructor)(void *)) __asm__("pthread_key_create")
    __attribute__((__weak__));
int parcc_libc_pthread_setspecific(unsigned key, const void *value) __asm__("pthread_setspecific")
    __attribute__((__weak__));

/* Null unless the program is linked with AddressSanitizer. */
extern char parcc_asan_marker __asm__("__asan_option_detect_stack_use_after_return")
    __attribute__((__weak__));
void *parcc_asan_first_poisoned(unsigned long begin,
                                unsigned long size) __asm__("__asan_region_is_poisoned")
    __attribute__((__weak__));

#endif
