/* Rank 0's side of the message path. Within a region, what a site has received or written stays
 * there, and a byte moves only when it is needed where it is not current. */
#ifndef PARCC_ITERMAP_REMOTE_H
#define PARCC_ITERMAP_REMOTE_H

#include "itermap/baton.h"
#include "itermap/deal.h"
#include "itermap/link.h"

/* What all ranks have sent since the profile last took it, and rank 0's time in that. */
extern struct parcc_traffic parcc_traffic;
/* All of that time so far. */
extern long parcc_remote_time;

/* Whether anything has been dealt since the last recall. Rank 0 must then announce what it touches,
 * and recall before its region ends. */
extern bool parcc_remote_holding;

/* How the hand would be dealt among at most `sites` sites. */
struct parcc_deal *parcc_remote_deal(const struct parcc_hand *hand, int sites);
/* Deals it, and starts the others. Rank 0 then runs what parcc_remote_next gives it, until that
 * returns false. */
void parcc_remote_fork(const struct parcc_hand *hand, int sites);
bool parcc_remote_next(struct parcc_assignment *assignment);
/* If the step is PARCC_ROVING: passes the context round, once rank 0 has merged its own records. */
struct parcc_tally parcc_remote_rove(void *context, long size);
/* Waits for the sites, and adds their records, which last until the next join; but if nothing of
 * theirs is needed yet, rank 0 mostly runs ahead. Its own site took `elapsed`, with the given
 * outcome. */
void parcc_remote_join(long elapsed, parcc_records *records, struct parcc_outcome *outcome);

/* Makes rank 0's memory current for the given access, and the copies of what it writes stale. */
void parcc_remote_claim(const struct parcc_access *access);
/* Fetches everything that was written elsewhere, and forgets all copies. Returns the exception
 * flags that no join has reported. */
unsigned parcc_remote_recall(void);

#endif
