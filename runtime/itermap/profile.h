/* What PARCC_PROFILE reports. */
#ifndef PARCC_ITERMAP_PROFILE_H
#define PARCC_ITERMAP_PROFILE_H

#include "itermap/cost.h"

/* Times are rank 0's, in nanoseconds. */
struct parcc_profile_entry {
    struct parcc_profile_entry *later;
    const char *file;
    int line, max_ranks, last_ranks;
    long calls, split_calls, bytes, messages;
    long measured, computing, communicating, predicted;
    const struct parcc_model *model;
};

void parcc_profile_start(const char *path);
/* The entry for a file and line, or null if there is no profile. */
struct parcc_profile_entry *parcc_profile_entry(const char *file, int line);
/* Charges an entry with `time`, and with all traffic since the last charge. */
void parcc_profile_charge(struct parcc_profile_entry *entry, long time);
void parcc_profile_write(void);

#endif
