/* Which sites hold the current value of each byte: one interval map over rank 0's addresses. */
#ifndef PARCC_ITERMAP_DIRECTORY_H
#define PARCC_ITERMAP_DIRECTORY_H

#include "itermap/access.h"

enum { PARCC_MOST_SITES = 256 };

struct parcc_group {
    uint64_t words[PARCC_MOST_SITES / 64];
};

/* The first member from `site` on, or PARCC_MOST_SITES. */
int parcc_group_next(const struct parcc_group *group, int site);
#define PARCC_EACH_MEMBER(site, group)                                                             \
    for ((site) = parcc_group_next(group, 0); (site) < PARCC_MOST_SITES;                           \
         (site) = parcc_group_next(group, (site) + 1))

/* It begins where the one before it ends. There is no padding, so maps compare as bytes. */
struct parcc_segment {
    uintptr_t end;
    long source; /* the holder that supplies others: the last to write it */
    struct parcc_group holders;
};
typedef PARCC_VECTOR(struct parcc_segment) parcc_directory;

/* Everything is on rank 0 alone. */
void parcc_directory_reset(parcc_directory *directory);
/* Adds to `lacking` the parts of a set that a site does not hold. */
void parcc_directory_lacking(const parcc_directory *directory, int site, const parcc_spans *set,
                             parcc_spans *lacking);
/* Counts the bytes that rank 0 does not hold, and adds them to `away` unless that is null. */
long parcc_directory_away(const parcc_directory *directory, parcc_spans *away);
bool parcc_directory_holds(const parcc_directory *directory, int site, struct parcc_range range);
/* Whether rank 0 can make an access with no message, and no change to the map. */
bool parcc_directory_allows(const parcc_directory *directory, const struct parcc_access *access);

/* Bytes that must move before an exchange's iterations run. */
struct parcc_flow {
    struct parcc_range range;
    int source;
    bool fresh; /* written by the iterations of the exchange before */
    struct parcc_group to;
};
typedef PARCC_VECTOR(struct parcc_flow) parcc_flows;

/* A map is updated by opening it for some accesses, making exchanges of them, and closing it. An
 * exchange takes one access for each site, gives the flows in order of address, and records them
 * and the writes that follow. Bytes that a site surely writes become its own. Those that it only
 * may write stay rank 0's, which must need them too, and come back as changes. */
void parcc_directory_open(const parcc_directory *directory, const struct parcc_access *accesses,
                          long count);
void parcc_directory_exchange(const struct parcc_access *accesses, int sites, parcc_flows *flows);
void parcc_directory_close(parcc_directory *directory);

#endif
