/* A program's typed buffer as plain bytes: its own if they are in order, or else a packed copy. */
#ifndef PARCC_SHMDEV_MPI_BUFFER_H
#define PARCC_SHMDEV_MPI_BUFFER_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* An entry point that takes a count has a twin, ending in _c, that takes a wider one. */
#define BOTH_WIDTHS(DEFINE, name, ...)                                                             \
    DEFINE(name, int, __VA_ARGS__) DEFINE(name##_c, MPI_Count, __VA_ARGS__)

struct buffer {
    char *address;
    MPI_Count count;
    MPI_Datatype type;
    bool contiguous, owns_type;
    size_t size;
    char *bytes; /* between opening and closing */
};

/* The size of a basic type, which MPICH spells out in its handle, and otherwise 0. */
static inline size_t builtin_size(MPI_Datatype type)
{
    return (unsigned)type >> 24 == (unsigned)MPI_BYTE >> 24 ? (unsigned)type >> 8 & 0xff : 0;
}

/* False if MPI would reject the arguments, which it is then left to do. */
bool buffer_describe(struct buffer *buffer, const void *address, MPI_Count count,
                     MPI_Datatype type);
/* Between these, the program may free its datatype. */
void buffer_hold_type(struct buffer *buffer);
void buffer_drop_type(struct buffer *buffer);

enum buffer_use {
    BUFFER_WRITE,
    BUFFER_READ,
    BUFFER_COPY /* read, into bytes of their own even if they are in order */
};

/* These return an MPI error code, which they have already raised on `comm`. Closing stores the
 * first `written` bytes, which need not be whole elements. */
int buffer_open(struct buffer *buffer, enum buffer_use use, MPI_Comm comm);
int buffer_close(struct buffer *buffer, size_t written, MPI_Comm comm);

#endif
