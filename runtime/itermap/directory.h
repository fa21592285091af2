/* Which sites hold the current value of each byte: one interval map over rank 0's addresses. */
#ifndef PARCC_ITERMAP_DIRECTORY_H
#define PARCC_ITERMAP_DIRECTORY_H

#include "itermap/access.h"
#include "itermap/siteset.h"

/* It begins where the one before it ends. There is no padding, so maps compare as bytes. */
struct parcc_segment {
    uintptr_t end;
    long source; /* the holder that supplies others: the last to write it */
    struct parcc_siteset holders;
};

/* A range in which the map repeats, as it does down the rows of a matrix that is dealt by columns.
 * Only the first period has segments of its own. The last of those runs on to the fold's end. */
struct parcc_fold {
    uintptr_t end, begin, period;
};

/* Each is in order of address. */
struct parcc_directory {
    PARCC_VECTOR(struct parcc_segment) segments;
    PARCC_VECTOR(struct parcc_fold) folds;
};

/* Everything is on rank 0 alone. */
void parcc_directory_reset(struct parcc_directory *directory);
void parcc_directory_copy(struct parcc_directory *directory, const struct parcc_directory *other);
bool parcc_directory_equals(const struct parcc_directory *a, const struct parcc_directory *b);

/* The index of the first fold that ends past an address, or else their count. */
long parcc_directory_next_fold(const struct parcc_directory *directory, uintptr_t address);
/* Takes in all of any fold that a range overlaps. */
struct parcc_range parcc_directory_widen(const struct parcc_directory *directory,
                                         struct parcc_range range);

/* These three judge a fold as a whole, and so may err towards bytes being away. */

/* Counts the bytes that rank 0 does not hold, and adds them to `away` unless that is null. */
long parcc_directory_away(const struct parcc_directory *directory, parcc_spans *away);
bool parcc_directory_holds(const struct parcc_directory *directory, int site,
                           struct parcc_range range);
/* Whether rank 0 can make an access with no message, and no change to the map. */
bool parcc_directory_allows(const struct parcc_directory *directory,
                            const struct parcc_access *access);

/* For a vector whose items begin with ascending ends: the first item from `from` on that ends past
 * an address, or else the last. It takes time logarithmic in the distance. */
#define PARCC_FIND_BY_END(vector, from, address)                                                   \
    ((vector).items +                                                                              \
     parcc_find_by_end((vector).items, (vector).count, sizeof *(vector).items, from, address))

static __inline__ __attribute__((__unused__)) long
parcc_find_by_end(const void *items, long count, size_t size, long low, uintptr_t address)
{
    const char *ends = items;
    long width = 1;
    for (; low + width < count && *(const uintptr_t *)(ends + (low + width - 1) * size) <= address;
         width *= 2)
        low += width;
    for (count = PARCC_MIN(width, count - low); count > 1; count -= count / 2)
        low += *(const uintptr_t *)(ends + (low + count / 2 - 1) * size) <= address ? count / 2 : 0;
    return low;
}

#endif
