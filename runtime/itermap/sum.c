/* Adds terms in order, with the rounding of every addition, and yet without waiting for each.
 *
 * While a sum keeps its sign and exponent, it is an integer number of last places, and adding a
 * term moves it by that term rounded to last places. Only a tie rounds differently for different
 * sums. So the moves of a block of terms are all found from the sum before the block, and are added
 * as integers. A block with a tie, or in which the sum might change its exponent, is done the slow
 * way. A sum of n like terms has about 2 log n of those. */
#include "itermap/support.h"

enum { SUM_BLOCK = 256, SUM_FRACTION_BITS = 52, SUM_LONGEST_PAUSE = 16 * SUM_BLOCK };

#define SUM_INLINE static __inline__ __attribute__((__always_inline__))

SUM_INLINE uint64_t sum_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SUM_INLINE double sum_value(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Returns false, and leaves the sum alone, if the block must be done the slow way. A tie shows as
 * another move from the sum's neighbour, whose last bit differs. */
SUM_INLINE bool sum_block(double *sum, const double *terms)
{
    const uint64_t places = (uint64_t)1 << SUM_FRACTION_BITS, start = sum_bits(*sum);
    const double before = *sum, neighbour = sum_value(start + 1);
    uint64_t net = 0, falls = 0, trouble = 0;
    int i;
    for (i = 0; i < SUM_BLOCK; i++) {
        uint64_t moved = sum_bits(before + terms[i]), move = moved - start;
        trouble |= (moved ^ start) & -places;
        trouble |= sum_bits(neighbour + terms[i]) - moved - 1;
        net += move;
        falls -= (int64_t)move < 0 ? move : 0;
    }
    if (trouble || falls >= start % places || start % places + net + falls >= places - 1)
        return false;
    *sum = sum_value(start + net);
    return true;
}

#if defined __x86_64__
#ifdef __clang__
#define SUM_TARGET(sets, width) __attribute__((__target__(sets), __min_vector_width__(width)))
#else
#define SUM_TARGET(sets, width)                                                                    \
    __attribute__((__target__(sets ",prefer-vector-width=" #width),                                \
                   __optimize__("O2", "tree-vectorize", "vect-cost-model=dynamic")))
#endif
#else
#define SUM_TARGET(sets, width)
#endif

static SUM_TARGET("avx2", 256) bool sum_block_avx2(double *sum, const double *terms)
{
    return sum_block(sum, terms);
}

static SUM_TARGET("avx512f,avx512dq,avx512vl", 512) bool sum_block_avx512(double *sum,
                                                                          const double *terms)
{
    return sum_block(sum, terms);
}

static double sum_slowly(double sum, const double *terms, long count)
{
    while (count-- > 0)
        sum += *terms++;
    return sum;
}

/* A sum that hovers about zero fails block after block, so attempts become rarer. */
PARCC_SHARED double parcc_sum(double sum, const double *terms, long count)
{
    int level = parcc_vector_level();
    long pause = SUM_BLOCK, done;
    for (; level > 0 && count >= SUM_BLOCK; terms += done, count -= done) {
        if (level > 1 ? sum_block_avx512(&sum, terms) : sum_block_avx2(&sum, terms)) {
            done = pause = SUM_BLOCK;
        } else {
            done = PARCC_MIN(pause, count);
            sum = sum_slowly(sum, terms, done);
            pause = PARCC_MIN(pause + SUM_BLOCK / 2, SUM_LONGEST_PAUSE);
        }
    }
    return sum_slowly(sum, terms, count);
}
