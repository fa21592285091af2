/* Allocation, growing arrays and fatal errors, for the rest of the runtime. */
#ifndef PARCC_ITERMAP_SUPPORT_H
#define PARCC_ITERMAP_SUPPORT_H

#include "itermap/abi.h"
#include "shmdev/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* MPICH's launcher may leave other nodes running if a rank merely exits, but not if it is killed.
 */
extern bool parcc_fails_by_signal;
/* Prints a message and ends the job, with a status that is not 0. */
void parcc_fail(const char *format, ...)
    __attribute__((__noreturn__, __format__(__printf__, 1, 2)));
/* Ends this process without running any handler. */
void parcc_exit(int status) __attribute__((__noreturn__));

/* A growing array, empty when zeroed. The runtime reuses its arrays rather than freeing them. */
#define PARCC_VECTOR(type)                                                                         \
    struct {                                                                                       \
        type *items;                                                                               \
        long count, capacity;                                                                      \
    }
#define PARCC_RESERVE(vector, total)                                                               \
    ((total) > (vector).capacity                                                                   \
         ? (void)((vector).items = parcc_vector_grow((vector).items, &(vector).capacity, (total),  \
                                                     sizeof *(vector).items))                      \
         : (void)0)
/* Points to a new last item. */
#define PARCC_PUSH(vector)                                                                         \
    (PARCC_RESERVE(vector, (vector).count + 1), &(vector).items[(vector).count++])
/* Puts another vector's items in place of those in [first, end). */
#define PARCC_SPLICE(vector, first, end, other)                                                    \
    (PARCC_RESERVE(vector, (vector).count + (other).count),                                        \
     (vector).count = parcc_vector_splice((vector).items, (vector).count, first, end,              \
                                          (other).items, (other).count, sizeof *(vector).items))
#define PARCC_APPEND(vector, other) PARCC_SPLICE(vector, (vector).count, (vector).count, other)
long parcc_vector_splice(void *items, long count, long first, long end, const void *others,
                         long others_count, size_t item_size);
void *parcc_vector_grow(void *items, long *capacity, long total, size_t item_size);

/* Growing bytes, which a kernel can append to through `log`. Empty when zeroed. */
struct parcc_buffer {
    struct parcc_log log;
    char *start;
    bool borrowed; /* the memory is not from malloc, and cannot grow */
};

/* Appends `size` bytes and returns where they are; they are left unset if `bytes` is null. */
char *parcc_buffer_add(struct parcc_buffer *buffer, const void *bytes, long size);
#define PARCC_BUFFER_SIZE(buffer) ((long)((buffer).log.next - (buffer).start))
#define PARCC_BUFFER_CLEAR(buffer) ((buffer).log.next = (buffer).start)

#endif
