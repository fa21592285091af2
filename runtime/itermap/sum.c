/* Adds terms in order, with the rounding of every addition, and yet without waiting for each.
 *
 * While a sum keeps its sign and exponent, it is an integer number of last places, and adding a
 * term moves it by that term rounded to last places. Only a tie rounds differently for different
 * sums. So the moves of a block of terms are all found from the sum before the block, and are added
 * as integers. A block with a tie, or in which the sum might change its exponent, is done the slow
 * way. A sum of n like terms has about 2 log n of those. */
#include "itermap/support.h"

#include <float.h>

enum { SUM_BLOCK = 256, SUM_LONGEST_PAUSE = 16 * SUM_BLOCK };

/* Each of these becomes one copy for doubles, and one for floats that are held in doubles. */
#define SUM_INLINE static __inline__ __attribute__((__always_inline__))

SUM_INLINE double sum_add(double sum, double term, bool single)
{
    return single ? (double)((float)sum + (float)term) : sum + term;
}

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
SUM_INLINE bool sum_block(double *sum, const double *terms, bool single)
{
    const uint64_t places = (uint64_t)1 << (DBL_MANT_DIG - 1), start = sum_bits(*sum);
    const uint64_t last = single ? (uint64_t)1 << (DBL_MANT_DIG - FLT_MANT_DIG) : 1;
    const double before = *sum, neighbour = sum_value(start + last);
    uint64_t net = 0, falls = 0, trouble = 0;
    int i;
    for (i = 0; i < SUM_BLOCK; i++) {
        uint64_t moved = sum_bits(sum_add(before, terms[i], single)), move = moved - start;
        trouble |= (moved ^ start) & -places;
        trouble |= sum_bits(sum_add(neighbour, terms[i], single)) - moved - last;
        net += move;
        falls -= (int64_t)move < 0 ? move : 0;
    }
    if (trouble || falls >= start % places || start % places + net + falls >= places - last)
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

static SUM_TARGET("avx2", 256) bool sum_block_avx2(double *sum, const double *terms, bool single)
{
    return single ? sum_block(sum, terms, true) : sum_block(sum, terms, false);
}

static SUM_TARGET("avx512f,avx512dq,avx512vl",
                  512) bool sum_block_avx512(double *sum, const double *terms, bool single)
{
    return single ? sum_block(sum, terms, true) : sum_block(sum, terms, false);
}

static double sum_slowly(double sum, const double *terms, long count, bool single)
{
    float narrow = single ? (float)sum : 0;
    long i;
    for (i = 0; single && i < count; i++)
        narrow += (float)terms[i];
    for (i = 0; !single && i < count; i++)
        sum += terms[i];
    return single ? narrow : sum;
}

/* A sum that hovers about zero fails block after block, so attempts become rarer. */
PARCC_SHARED double parcc_sum(double sum, const double *terms, long count, int single)
{
    int level = parcc_vector_level();
    long pause = SUM_BLOCK, done;
    for (; level > 0 && count >= SUM_BLOCK; terms += done, count -= done) {
        if (level > 1 ? sum_block_avx512(&sum, terms, single)
                      : sum_block_avx2(&sum, terms, single)) {
            done = pause = SUM_BLOCK;
        } else {
            done = PARCC_MIN(pause, count);
            sum = sum_slowly(sum, terms, done, single);
            pause = PARCC_MIN(pause + SUM_BLOCK / 2, SUM_LONGEST_PAUSE);
        }
    }
    return sum_slowly(sum, terms, count, single);
}
