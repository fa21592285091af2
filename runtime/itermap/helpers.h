/* Inline functions for generated code, which follow abi.h in every output file that has a region.
 */
#ifndef PARCC_HELPERS_H
#define PARCC_HELPERS_H

#ifndef PARCC_ABI_H
#include "abi.h"
#endif

#define PARCC_HELPER static __inline__ __attribute__((__always_inline__, __unused__))

/* Output that a loop does, under names that clash with no declaration of the program's. */
int parcc_printf(const char *format, ...) __asm__("printf");
int parcc_fprintf(void *stream, const char *format, ...) __asm__("fprintf");
int parcc_puts(const char *text) __asm__("puts");
int parcc_putchar(int c) __asm__("putchar");
int parcc_fputs(const char *text, void *stream) __asm__("fputs");
int parcc_fputc(int c, void *stream) __asm__("fputc");
int parcc_putc(int c, void *stream) __asm__("putc");
int parcc_fflush(void *stream) __asm__("fflush");
/* Likewise, what rank 0 may call between two steps. */
long parcc_host_clock(void) __asm__("clock");
int parcc_host_clock_gettime(int clock, void *time) __asm__("clock_gettime");
double parcc_host_drand48(void) __asm__("drand48");
int parcc_host_fclose(void *stream) __asm__("fclose");
void *parcc_host_fopen(const void *path, const void *mode) __asm__("fopen");
unsigned long parcc_host_fread(void *to, unsigned long size, unsigned long count,
                               void *stream) __asm__("fread");
unsigned long parcc_host_fwrite(const void *from, unsigned long size, unsigned long count,
                                void *stream) __asm__("fwrite");
int parcc_host_gettimeofday(void *time, void *zone) __asm__("gettimeofday");
void parcc_host_perror(const void *text) __asm__("perror");
int parcc_host_rand(void) __asm__("rand");
long parcc_host_random(void) __asm__("random");
int parcc_host_snprintf(void *to, unsigned long size, const char *format, ...) __asm__("snprintf");
int parcc_host_sprintf(void *to, const char *format, ...) __asm__("sprintf");
long parcc_host_time(void *time) __asm__("time");

/* For guards. Whether malloc could give so many bytes now; whether a load would not fault; and
 * whether the executable is free of constructors and destructors, by which another file could run
 * unseen. */
int parcc_can_allocate(double bytes);
int parcc_can_read(const void *address, long size);
int parcc_is_alone(void);

/* In a kernel: gives up if it is speculative, and otherwise ends the job with a message. */
void parcc_exhausted(void) __attribute__((__noreturn__));

PARCC_HELPER void *parcc_granted(void *allocated)
{
    if (!allocated)
        parcc_exhausted();
    return allocated;
}

PARCC_HELPER void parcc_set_dim(struct parcc_dim *dim, long stride, long first, long last)
{
    dim->stride = stride;
    dim->first = first;
    dim->last = last;
}

/* A piece that is just so many bytes. */
PARCC_HELPER void parcc_bytes(struct parcc_footprint *footprint, const void *base, int mode,
                              long size)
{
    struct parcc_dim dim;
    parcc_set_dim(&dim, 1, 0, size - 1);
    parcc_piece(footprint, base);
    parcc_box(footprint, mode, 1, 1, &dim);
}

PARCC_HELPER char *parcc_peek_pointer(const void *from)
{
    char *pointer;
    parcc_peek((void *)&pointer, from, sizeof pointer);
    return pointer;
}

/* Translates a pointer that may be null between rank 0 and a mirror. */
PARCC_HELPER void *parcc_shift(void *pointer, long offset)
{
    return pointer ? (char *)pointer + offset : pointer;
}

/* Returns `address`, unless the `size` bytes there are not among the `room` bytes at `start`. */
PARCC_HELPER void *parcc_within(void *address, unsigned long size, const void *start, long room)
{
    unsigned long places = size <= (unsigned long)room ? (unsigned long)room - size + 1 : 0;
    if (__builtin_expect((unsigned long)address - (unsigned long)start >= places, 0))
        parcc_abandon();
    return address;
}

/* Returns `address`, unless the `size` bytes there are outside the kernel's fence. */
PARCC_HELPER void *parcc_fenced(void *address, unsigned long size)
{
    unsigned long at = (unsigned long)address;
    if (__builtin_expect(at < parcc_fence.start || at + size > parcc_fence.end, 0))
        parcc_fence_move(address, (long)size);
    return address;
}

/* A pointer that a recursive function has loaded, as its kernel would see it. */
PARCC_HELPER void *parcc_follow(void *pointer)
{
    return parcc_shift(pointer, parcc_fence.offset);
}

/* In a stay: returns `address`, having announced an access there. */
PARCC_HELPER void *parcc_touch(void *address, long size, int mode)
{
    if (__builtin_expect(parcc_away, 0))
        parcc_fetch(address, size, mode);
    return address;
}

/* Likewise: room for a local object. */
PARCC_HELPER void *parcc_local(struct parcc_local *local, long size)
{
    if (!local->address || size > local->size)
        parcc_resize(local, size);
    return local->address;
}

/* The place for the next `size` bytes of the log. */
PARCC_HELPER void *parcc_append(struct parcc_log *log, long size)
{
    if (__builtin_expect(log->limit - log->next < size, 0))
        parcc_log_grow(log, size);
    log->next += size;
    return log->next - size;
}

PARCC_HELPER int parcc_is_small(long work)
{
    return (int)__builtin_expect(work < parcc_threshold, 1);
}

/* A loop that the C compiler finds to be tiny, perhaps after inlining. Its site folds away, so that
 * the loop can be unrolled and its arrays kept in registers. */
PARCC_HELPER int parcc_is_trifle(long trips, long work)
{
    return __builtin_constant_p(trips) && __builtin_constant_p(work) && trips <= 8 && work < 1000;
}

/* A loop's site is `switch (region(...)) while (parcc_original_ran(...)) case 0: loop`. If the
 * region declines, that runs the loop as written and then this, and it needs no text after the
 * loop. */
PARCC_HELPER int parcc_original_ran(struct parcc_region *region)
{
    if (__builtin_expect(parcc_timing, 0))
        parcc_original_done(region);
    return 0;
}

#endif
