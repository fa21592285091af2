/* What rank 0 and the other sites say to each other, and the loop in which a site serves.
 *
 *     order: parcc_order; if it works, its task, context and list, and its leg if it roves;
 *            its script, unless it is replayed
 *     reply: changes, logs, parcc_reply */
#ifndef PARCC_ITERMAP_SITE_H
#define PARCC_ITERMAP_SITE_H

#include "itermap/baton.h"
#include "itermap/link.h"
#include "shmdev/mirror.h"

enum parcc_order_kind {
    PARCC_ORDER_SCRIPT,
    PARCC_ORDER_ZONES, /* followed by parcc_zones */
    PARCC_ORDER_ECHO,
    PARCC_ORDER_SUMMONS,
    PARCC_ORDER_QUIT
};

struct parcc_order {
    int kind;
    int slot; /* in which the site keeps the script */
    bool replayed, works, replies;
    bool timed; /* whether its time tells the site's speed */
    bool roves; /* whether the merge does */
};

/* Exception flags and `timed` cover every order since the last reply, and the rest the last one. */
struct parcc_reply {
    struct parcc_outcome outcome;
    long timed; /* nanoseconds */
    long changes_size;
};

/* Carries out orders until told to quit. */
void parcc_site_serve(const struct parcc_mirror *mirror);

#endif
