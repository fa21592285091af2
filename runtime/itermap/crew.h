/* Fork and join among the ranks of one node, through shared memory. The first of them is the host,
 * and the others are its guests. A rank that has met nobody is a crew of one. */
#ifndef PARCC_ITERMAP_CREW_H
#define PARCC_ITERMAP_CREW_H

#include "itermap/task.h"
#include "shmdev/mirror.h"

struct parcc_roster {
    const char *job; /* names the meeting */
    int rank, size;
    const int *weights; /* on the host: one for each rank, or null */
    void (*when_summoned)(void);
    bool follow_host; /* guests exit when the host does, and need no dismissal */
};

/* Collective. On the host, `mirror` has the file and windows for the guests to map. Returns at once
 * on the host; on a guest, when it has been dismissed or if the meeting fails. */
void parcc_crew_meet(const struct parcc_roster *roster, const struct parcc_mirror *mirror);

/* The rest is for the host. */
int parcc_crew_size(void);
/* How many of its ranks can run at once. */
int parcc_crew_cores(void);
void parcc_crew_dismiss(void);
/* Has each guest call `when_summoned`, and waits until they have. On a guest these do nothing. */
void parcc_crew_summon(void);
void parcc_crew_await_summoned(void);
/* Makes a forked child a crew of one. */
void parcc_crew_forget(void);
/* Has the guests call parcc_mirror_detach before their next task. */
void parcc_crew_detach(void);

/* Starts the guests among the first `members` ranks on their shares. */
void parcc_crew_fork(const struct parcc_assignment *assignment, int members);
/* Runs the host's share into `log`, helps with the others, and waits for them. Returns the time
 * that the host spent running iterations. */
long parcc_crew_join(const struct parcc_assignment *assignment, struct parcc_buffer *log,
                     struct parcc_outcome *outcome);
/* The log of a guest, from 1, after a join. It lasts until the next join, even past a fork. */
const char *parcc_crew_log(int guest, long *size);

#endif
