/* What PARCC_PROFILE reports. */
#ifndef PARCC_ITERMAP_PROFILE_H
#define PARCC_ITERMAP_PROFILE_H

#include "itermap/cost.h"

/* How a call ran, unless it was small. In the first two, the loop ran as written. */
enum parcc_verdict {
    PARCC_GUARDED, /* the guard failed, or was too dear */
    PARCC_DECLINED,
    PARCC_ON_ONE_RANK,
    PARCC_ON_NODE,
    PARCC_ON_CLUSTER,
    PARCC_VERDICTS
};

/* Times are rank 0's, in nanoseconds. */
struct parcc_profile_entry {
    struct parcc_profile_entry *later;
    const char *file;
    int line, max_ranks, last_ranks;
    long calls, split_calls, bytes, messages;
    long measured, computing, communicating, predicted;
    long small, verdicts[PARCC_VERDICTS];
    double work; /* of the last call that was not small */
    const struct parcc_model *model;
};

void parcc_profile_start(const char *path);
/* The entry for a file and line, or null if there is no profile. */
struct parcc_profile_entry *parcc_profile_entry(const char *file, int line);
/* Counts a call that was too small to time. On any thread; counts may then be lost. */
void parcc_profile_count_small(struct parcc_profile_entry *entry);
/* Counts a call, which was predicted to take so long. `model` may be null. */
void parcc_profile_decide(struct parcc_profile_entry *entry, enum parcc_verdict verdict,
                          double work, double predicted, const struct parcc_model *model);
void parcc_profile_count_ranks(struct parcc_profile_entry *entry, int ranks);
/* Charges an entry with `time`, and with all traffic since the last charge. */
void parcc_profile_spend(struct parcc_profile_entry *entry, long time, long computing);
void parcc_profile_write(void);

#endif
