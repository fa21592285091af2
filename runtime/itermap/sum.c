/* Adds terms in order, with the rounding of every addition, and yet without waiting for each.
 *
 * While a sum keeps its sign and exponent, it is an integer number of last places, and adding a
 * term moves it by that term rounded to last places. Only a tie rounds differently for different
 * sums. So a block of terms has a digest, which depends on nothing of the sum but its exponent, and
 * in which the moves are added as integers. A block with a tie, or in which the sum might change
 * its exponent, is done the slow way. A sum of n like terms has about 2 log n of those.
 *
 * The rank that computed the terms digests them, for the exponent that the sum had a while ago. If
 * it still has that, rank 0 never reads them. A log is its terms, their digests, and their count.
 */
#include "itermap/sum.h"

#include "itermap/support.h"

#include <float.h>

enum { SUM_BLOCK = 256 };

#define SUM_PLACES ((uint64_t)1 << (DBL_MANT_DIG - 1))

static struct parcc_course sum_foreseen, sum_seen;
static bool sum_has_begun; /* so that `sum_seen.from` is set */

struct sum_digest {
    uint64_t binade;     /* the sign and exponent that it holds for; odd if there are none */
    uint64_t net, falls; /* of all the moves, and of those towards zero */
};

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

SUM_INLINE uint64_t sum_last_place(bool single)
{
    return single ? (uint64_t)1 << (DBL_MANT_DIG - FLT_MANT_DIG) : 1;
}

/* A tie shows as another move from the start's neighbour, whose last bit differs. */
SUM_INLINE struct sum_digest sum_measure(uint64_t binade, const double *terms, bool single)
{
    const uint64_t start = binade + SUM_PLACES / 2, last = sum_last_place(single);
    const double before = sum_value(start), neighbour = sum_value(start + last);
    uint64_t net = 0, falls = 0, trouble = 0;
    int i;
    for (i = 0; i < SUM_BLOCK; i++) {
        uint64_t moved = sum_bits(sum_add(before, terms[i], single)), move = moved - start;
        trouble |= (moved ^ start) & -SUM_PLACES;
        trouble |= sum_bits(sum_add(neighbour, terms[i], single)) - moved - last;
        net += move;
        falls -= (int64_t)move < 0 ? move : 0;
    }
    return (struct sum_digest){binade | (trouble != 0), net, falls};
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

static SUM_TARGET("avx2", 256) struct sum_digest
    sum_avx2(uint64_t binade, const double *terms, bool single)
{
    return single ? sum_measure(binade, terms, true) : sum_measure(binade, terms, false);
}

static SUM_TARGET("avx512f,avx512dq,avx512vl", 512) struct sum_digest
    sum_avx512(uint64_t binade, const double *terms, bool single)
{
    return single ? sum_measure(binade, terms, true) : sum_measure(binade, terms, false);
}

static uint64_t sum_binade(double sum)
{
    return sum_bits(sum) & -SUM_PLACES;
}

/* Narrower vectors would take longer than the additions. */
static struct sum_digest sum_digest_for(double sum, const double *terms, bool single)
{
    int level = sum == 0 ? 0 : parcc_vector_level();
    if (level == 0)
        return (struct sum_digest){1, 0, 0};
    return (level > 1 ? sum_avx512 : sum_avx2)(sum_binade(sum), terms, single);
}

/* Returns false, and leaves the sum alone, if the digest does not hold for it. */
static bool sum_advance(double *sum, struct sum_digest digest, bool single)
{
    uint64_t places = sum_bits(*sum) % SUM_PLACES;
    if (digest.binade != sum_binade(*sum) || digest.falls >= places ||
        places + digest.net + digest.falls >= SUM_PLACES - sum_last_place(single))
        return false;
    *sum = sum_value(sum_bits(*sum) + digest.net);
    return true;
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

static bool sum_is_known(struct parcc_course course)
{
    return sum_bits(course.to) != 0;
}

static double sum_along(struct parcc_course course, long done, long all)
{
    return course.from + (course.to - course.from) * ((double)done / (double)all);
}

PARCC_SHARED void parcc_sum_foresee(struct parcc_course course, struct parcc_run units,
                                    struct parcc_run chunk)
{
    sum_foreseen = course;
    if (sum_is_known(course)) {
        sum_foreseen.from = sum_along(course, chunk.first - units.first, units.end - units.first);
        sum_foreseen.to = sum_along(course, chunk.end - units.first, units.end - units.first);
    }
}

PARCC_SHARED struct parcc_course parcc_sum_course(void)
{
    struct parcc_course course = sum_seen;
    sum_seen = (struct parcc_course){0, 0};
    sum_has_begun = false;
    return course;
}

PARCC_SHARED long parcc_log_size(const struct parcc_log *log)
{
    return PARCC_BUFFER_SIZE(*(const struct parcc_buffer *)log);
}

PARCC_SHARED void parcc_digest(struct parcc_log *log, long since, double sum, int single)
{
    struct parcc_buffer *buffer = (struct parcc_buffer *)log;
    long i, count = (parcc_log_size(log) - since) / (long)sizeof sum;
    for (i = 0; i + SUM_BLOCK <= count; i += SUM_BLOCK) {
        double likely = sum_is_known(sum_foreseen) ? sum_along(sum_foreseen, i, count) : sum;
        struct sum_digest digest =
            sum_digest_for(likely, (const double *)(buffer->start + since) + i, single);
        parcc_buffer_add(buffer, &digest, sizeof digest);
    }
    parcc_buffer_add(buffer, &count, sizeof count);
    sum_foreseen = (struct parcc_course){0, 0};
}

/* A sum that hovers about zero fails block after block, so fresh digests are made ever more rarely.
 */
PARCC_SHARED double parcc_sum(double sum, const char *log, const char *end, int single)
{
    const double *terms = (const double *)log;
    long count = ((const long *)end)[-1], failures = 0;
    const struct sum_digest *digest = (const struct sum_digest *)(terms + count);
    if (!sum_has_begun)
        sum_seen.from = sum;
    sum_has_begun = true;
    for (; count >= SUM_BLOCK; count -= SUM_BLOCK, terms += SUM_BLOCK, digest++) {
        bool is_worth_trying =
            (digest->binade & -SUM_PLACES) != sum_binade(sum) && !(failures & (failures - 1));
        if (sum_advance(&sum, *digest, single) ||
            (is_worth_trying && sum_advance(&sum, sum_digest_for(sum, terms, single), single))) {
            failures = 0;
        } else {
            sum = sum_slowly(sum, terms, SUM_BLOCK, single);
            failures++;
        }
    }
    return sum_seen.to = sum_slowly(sum, terms, count, single);
}
