/* Allocation, growing arrays and fatal errors. */
#include "itermap/support.h"

#include "itermap/helpers.h"
#include "shmdev/memory.h"

#include <stdarg.h>
#include <stdio.h>

enum { SUPPORT_SIGKILL = 9 };

PARCC_SHARED bool parcc_fails_by_signal;

PARCC_SHARED void parcc_exit(int status)
{
    for (;;)
        PARCC_SYSCALL(SYS_exit_group, status);
}

PARCC_SHARED void parcc_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("parcc: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    fflush(stderr);
    va_end(arguments);
    if (parcc_fails_by_signal)
        PARCC_SYSCALL(SYS_kill, PARCC_SYSCALL(SYS_getpid), SUPPORT_SIGKILL);
    parcc_exit(1);
}

PARCC_SHARED long parcc_vector_splice(void *items, long count, long first, long end,
                                      const void *others, long others_count, size_t item_size)
{
    char *bytes = items;
    if (end < count)
        memmove(bytes + (first + others_count) * item_size, bytes + end * item_size,
                (count - end) * item_size);
    if (others_count)
        memcpy(bytes + first * item_size, others, others_count * item_size);
    return count - (end - first) + others_count;
}

PARCC_SHARED void *parcc_vector_grow(void *items, long *capacity, long total, size_t item_size)
{
    int error = errno;
    void *grown;
    *capacity = PARCC_MAX(total, 2 * *capacity + 8);
    grown = realloc(items, *capacity * item_size);
    if (!grown)
        parcc_fail("out of memory for %ld items of %d bytes", total, (int)item_size);
    errno = error;
    return grown;
}

PARCC_SHARED void parcc_log_grow(struct parcc_log *log, long size)
{
    struct parcc_buffer *buffer = (struct parcc_buffer *)log;
    long used = log->next - buffer->start, capacity = log->limit - buffer->start;
    if (used + size <= capacity)
        return;
    if (buffer->borrowed)
        parcc_fail("a loop's results need more than the %ld bytes set aside for them", capacity);
    buffer->start = parcc_vector_grow(buffer->start, &capacity, used + size, 1);
    log->next = buffer->start + used;
    log->limit = buffer->start + capacity;
}

PARCC_SHARED char *parcc_buffer_add(struct parcc_buffer *buffer, const void *bytes, long size)
{
    char *added;
    if (size == 0)
        return buffer->log.next;
    parcc_log_grow(&buffer->log, size);
    added = buffer->log.next;
    buffer->log.next += size;
    return bytes ? memcpy(added, bytes, size) : added;
}

/* The pointer that malloc gave is kept just below the aligned block. */
PARCC_SHARED void *parcc_alloc(unsigned long count, unsigned long size, int zeroed)
{
    int error = errno;
    unsigned long bytes;
    void *block = NULL, **aligned;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes + 128 > bytes)
        block = zeroed ? calloc(bytes + 128, 1) : malloc(bytes + 128);
    if (!block)
        parcc_fail("out of memory for %lu items of %lu bytes", count, size);
    aligned = (void **)parcc_round_up((uintptr_t)block + sizeof block, 64);
    aligned[-1] = block;
    errno = error;
    return aligned;
}

PARCC_SHARED void parcc_release(void *memory)
{
    int error = errno;
    if (memory)
        free(((void **)memory)[-1]);
    errno = error;
}

/* A sanitizer's malloc would abort on a request for more than the machine has. */
PARCC_SHARED int parcc_can_allocate(double bytes)
{
    int error = errno;
    void *volatile block = bytes < (double)parcc_layout.physical ? malloc((size_t)bytes + 1) : NULL;
    bool can = block != NULL;
    free(block);
    errno = error;
    return can;
}

PARCC_SHARED int parcc_can_read(const void *address, long size)
{
    return parcc_memory_readable((uintptr_t)address, (uintptr_t)address + size);
}
