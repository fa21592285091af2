/* One vectorized loop for each operation and type. */
#include "shmdev/mpi/reduction.h"

#include "shmdev/mpi/buffer.h"

#ifdef __x86_64__
#define WIDE __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDE
#endif

#define KERNEL(name, type, expression)                                                             \
    static WIDE void name##_##type(void *out, const void *left, const void *right, size_t size)    \
    {                                                                                              \
        _Pragma("omp simd") for (size_t i = 0; i < size / sizeof(type); i++)                       \
        {                                                                                          \
            type a = ((const type *)left)[i], b = ((const type *)right)[i];                        \
            ((type *)out)[i] = (expression);                                                       \
        }                                                                                          \
    }

/* clang-format off */
#define ORDER(type) KERNEL(max, type, a > b ? a : b) KERNEL(min, type, a < b ? a : b)
#define ARITHMETIC(type) ORDER(type) KERNEL(sum, type, a + b) KERNEL(prod, type, a * b)
#define BITS(type) KERNEL(band, type, a & b) KERNEL(bor, type, a | b) KERNEL(bxor, type, a ^ b)

ARITHMETIC(float) ARITHMETIC(double)
ARITHMETIC(uint32_t) BITS(uint32_t) ORDER(int32_t)
ARITHMETIC(uint64_t) BITS(uint64_t) ORDER(int64_t)

enum number { FLOAT, DOUBLE, INT32, UINT32, INT64, UINT64, NUMBERS };

/* Signed numbers differ from unsigned ones only in their order. */
#define REALS(name) name##_float, name##_double
#define ORDERED(name) name##_int32_t, name##_uint32_t, name##_int64_t, name##_uint64_t
#define WRAPPING(name) name##_uint32_t, name##_uint32_t, name##_uint64_t, name##_uint64_t
/* clang-format on */

static const struct {
    MPI_Op op;
    combine_fn *kernels[NUMBERS];
} operations[] = {
    {MPI_SUM, {REALS(sum), WRAPPING(sum)}},   {MPI_MAX, {REALS(max), ORDERED(max)}},
    {MPI_MIN, {REALS(min), ORDERED(min)}},    {MPI_PROD, {REALS(prod), WRAPPING(prod)}},
    {MPI_BAND, {NULL, NULL, WRAPPING(band)}}, {MPI_BOR, {NULL, NULL, WRAPPING(bor)}},
    {MPI_BXOR, {NULL, NULL, WRAPPING(bxor)}},
};

static enum number number_of(MPI_Datatype type)
{
    switch (type) {
    case MPI_FLOAT:
    case MPI_REAL:
    case MPI_REAL4:
        return FLOAT;
    case MPI_DOUBLE:
    case MPI_DOUBLE_PRECISION:
    case MPI_REAL8:
        return DOUBLE;
    case MPI_INT:
    case MPI_INT32_T:
    case MPI_INTEGER:
    case MPI_INTEGER4:
        return INT32;
    case MPI_UNSIGNED:
    case MPI_UINT32_T:
        return UINT32;
    case MPI_LONG:
    case MPI_LONG_LONG:
    case MPI_INT64_T:
    case MPI_INTEGER8:
        return INT64;
    case MPI_UNSIGNED_LONG:
    case MPI_UNSIGNED_LONG_LONG:
    case MPI_UINT64_T:
        return UINT64;
    default:
        return NUMBERS;
    }
}

bool reduction_describe(struct reduction *reduction, MPI_Count count, MPI_Datatype type, MPI_Op op)
{
    enum number number = number_of(type);
    size_t width = number == FLOAT || number == INT32 || number == UINT32 ? 4 : 8;
    if (number == NUMBERS || count <= 0 || builtin_size(type) != width)
        return false;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (operations[i].op == op) {
            *reduction = (struct reduction){operations[i].kernels[number], count, width};
            return reduction->combine;
        }
    return false;
}
