/* Datatypes. Within a node, MPICH's packed form is the elements' own bytes, one after another. */
#include "shmdev/mpi/buffer.h"

#include "shmdev/mpi/queue.h"

#include <stdlib.h>
#include <string.h>

/* Size and extent cannot tell, since a type may list the bytes of a block in any order. */
static bool is_contiguous(MPI_Datatype type)
{
    MPI_Count integers, addresses, counts, types;
    int combiner, arguments[3] = {0};
    MPI_Datatype element;
    if (builtin_size(type))
        return true;
    if (PMPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner) ||
        counts || (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_VECTOR) ||
        PMPI_Type_get_contents(type, 3, 0, 1, arguments, NULL, &element))
        return false;
    bool dense =
        combiner != MPI_COMBINER_VECTOR || arguments[0] == 1 || arguments[1] == arguments[2];
    dense = dense && is_contiguous(element);
    PMPI_Type_get_envelope_c(element, &integers, &addresses, &counts, &types, &combiner);
    if (types > 0)
        PMPI_Type_free(&element);
    return dense;
}

bool buffer_describe(struct buffer *buffer, const void *address, MPI_Count count, MPI_Datatype type)
{
    MPI_Count width = (MPI_Count)builtin_size(type);
    if (count < 0 || address == MPI_IN_PLACE || (width && count && !address) ||
        (!width && (type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &width))))
        return false;
    *buffer = (struct buffer){.address = (char *)address,
                              .count = count,
                              .type = type,
                              .contiguous = count * width == 0 || is_contiguous(type),
                              .size = count * width};
    return true;
}

/* Not a duplicate, which would run the program's attribute callbacks. */
void buffer_hold_type(struct buffer *buffer)
{
    if (buffer->contiguous || PMPI_Type_contiguous(1, buffer->type, &buffer->type))
        return;
    PMPI_Type_commit(&buffer->type);
    buffer->owns_type = true;
}

void buffer_drop_type(struct buffer *buffer)
{
    if (buffer->owns_type)
        PMPI_Type_free(&buffer->type);
}

/* MPI_Pack and MPI_Unpack refuse MPI_BOTTOM, so the type is moved down and the address up. */
static int convert(const struct buffer *buffer, bool pack, MPI_Count first, MPI_Count count,
                   char *packed, MPI_Comm comm)
{
    MPI_Datatype type = buffer->type;
    MPI_Count lower, extent, position = 0;
    MPI_Count size = (MPI_Count)buffer->size / buffer->count * count;
    int error = first ? PMPI_Type_get_extent_x(type, &lower, &extent) : MPI_SUCCESS;
    uintptr_t address = (uintptr_t)buffer->address + (first && !error ? first * extent : 0);
    if (!address) {
        MPI_Aint down = -(MPI_Aint)(address = sizeof(long double));
        PMPI_Type_create_hindexed_block(1, 1, &down, buffer->type, &type);
        PMPI_Type_commit(&type);
    }
    error = pack ? PMPI_Pack_c((void *)address, count, type, packed, size, &position, comm)
                 : PMPI_Unpack_c(packed, size, &position, (void *)address, count, type, comm);
    if (type != buffer->type)
        PMPI_Type_free(&type);
    return error;
}

int buffer_open(struct buffer *buffer, enum buffer_use use, MPI_Comm comm)
{
    bool direct = buffer->contiguous && use != BUFFER_COPY;
    buffer->bytes = direct ? buffer->address : must_allocate(buffer->size);
    if (direct || use == BUFFER_WRITE || buffer->size == 0)
        return MPI_SUCCESS;
    if (!buffer->contiguous)
        return convert(buffer, true, 0, buffer->count, buffer->bytes, comm);
    memcpy(buffer->bytes, buffer->address, buffer->size);
    return MPI_SUCCESS;
}

/* Only whole elements can be unpacked, so a last partial one is completed from what is there. */
static int unpack(const struct buffer *buffer, size_t written, MPI_Comm comm)
{
    size_t width = buffer->size / buffer->count, part = written % width;
    MPI_Count whole = (MPI_Count)(written / width);
    if (part) {
        char *old = must_allocate(width);
        int error = convert(buffer, true, whole++, 1, old, comm);
        memcpy(buffer->bytes + written, old + part, width - part);
        free(old);
        if (error)
            return error;
    }
    return convert(buffer, false, 0, whole, buffer->bytes, comm);
}

int buffer_close(struct buffer *buffer, size_t written, MPI_Comm comm)
{
    if (buffer->bytes == buffer->address)
        return MPI_SUCCESS;
    int error = written ? unpack(buffer, written, comm) : MPI_SUCCESS;
    free(buffer->bytes);
    buffer->bytes = buffer->address;
    return error;
}
