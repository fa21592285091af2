/* Rank 0's side of the message path. Within a region, what a site has received or written stays
 * there, and a byte moves only when it is needed where it is not current. */
#ifndef PARCC_ITERMAP_REMOTE_H
#define PARCC_ITERMAP_REMOTE_H

#include "itermap/footprint.h"
#include "itermap/task.h"

/* What a site tells rank 0 at the start. */
struct parcc_site {
    int ranks; /* 0 if it cannot serve */
    int cores; /* 0 if other sites already fill the cores that it would use */
    int weight;
    unsigned libm;
};

void parcc_remote_start(const struct parcc_site *sites, int count);
void parcc_remote_quit(void);
/* Has every site call parcc_collective_join. */
void parcc_remote_summon(void);
/* Leaves a forked child with no sites but its own. */
void parcc_remote_forget(void);

/* How many sites have cores of their own, and how many cores the first `sites` of those have. */
int parcc_remote_sites(void);
int parcc_remote_cores(int sites);
/* Sites that can serve, with cores or not. */
int parcc_remote_all_sites(void);

/* In nanoseconds. Measured at the first call. */
struct parcc_link_speed {
    double round_trip, byte;
};
struct parcc_link_speed parcc_remote_link(void);

/* What all ranks have sent so far, and rank 0's time in moving data. */
struct parcc_traffic {
    long bytes, messages, time;
};
extern struct parcc_traffic parcc_traffic;

/* Whether any site holds data, so that rank 0 cannot touch memory unannounced. */
extern bool parcc_remote_holding;

/* Shares the assignment's units among at most `sites` sites, brings each the data that it lacks,
 * and starts the others. Returns rank 0's units. */
struct parcc_run parcc_remote_fork(const struct parcc_step *step,
                                   const struct parcc_assignment *assignment, int sites);
/* Waits for them, and appends their logs to `log`. Rank 0's site took `elapsed` for its units. */
void parcc_remote_join(long elapsed, struct parcc_buffer *log, struct parcc_outcome *outcome);

/* Makes rank 0's memory current for the given access, and the copies of what it writes stale. */
void parcc_remote_claim(const struct parcc_access *access);
/* Fetches everything that was written elsewhere, and forgets all copies. */
void parcc_remote_recall(void);

#endif
