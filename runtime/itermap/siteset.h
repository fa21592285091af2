/* Sets of sites. */
#ifndef PARCC_ITERMAP_SITESET_H
#define PARCC_ITERMAP_SITESET_H

#include "itermap/support.h"

enum { PARCC_MOST_SITES = 256 };

/* Empty when zeroed. */
struct parcc_siteset {
    uint64_t words[PARCC_MOST_SITES / 64];
};

/* The first member from `site` on, or PARCC_MOST_SITES. */
static __inline__ __attribute__((__unused__)) int
parcc_siteset_next(const struct parcc_siteset *set, int site)
{
    for (; site < PARCC_MOST_SITES; site = (site | 63) + 1) {
        uint64_t rest = set->words[site / 64] >> site % 64;
        if (rest)
            return site + __builtin_ctzl(rest);
    }
    return PARCC_MOST_SITES;
}

#define PARCC_EACH_MEMBER(site, set)                                                               \
    for ((site) = parcc_siteset_next(set, 0); (site) < PARCC_MOST_SITES;                           \
         (site) = parcc_siteset_next(set, (site) + 1))

static __inline__ __attribute__((__unused__)) bool
parcc_siteset_has(const struct parcc_siteset *set, int site)
{
    return set->words[site / 64] >> site % 64 & 1;
}

static __inline__ __attribute__((__unused__)) void parcc_siteset_add(struct parcc_siteset *set,
                                                                     int site)
{
    set->words[site / 64] |= (uint64_t)1 << site % 64;
}

static __inline__ __attribute__((__unused__)) struct parcc_siteset parcc_siteset_of(int site)
{
    struct parcc_siteset set = {{0}};
    parcc_siteset_add(&set, site);
    return set;
}

#endif
