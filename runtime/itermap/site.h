/* What rank 0 and the other sites say to each other, and the loop in which a site serves.
 *
 *     order: parcc_order; its task, context and list if it works; its script unless replayed
 *     reply: changes, logs, parcc_reply */
#ifndef PARCC_ITERMAP_SITE_H
#define PARCC_ITERMAP_SITE_H

#include "itermap/link.h"
#include "itermap/task.h"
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
