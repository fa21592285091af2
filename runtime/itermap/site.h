/* What rank 0 and the other sites say to each other, and the loop in which a site serves.
 *
 *     order: parcc_order, context, the table's list, the ranges to twin, and then any number of
 *            parcc_move, each followed by its ranges
 *     reply: changes, logs, parcc_reply
 *
 * Every part of an order is padded to PARCC_ORDER_ALIGNMENT. An order without units gets no reply.
 */
#ifndef PARCC_ITERMAP_SITE_H
#define PARCC_ITERMAP_SITE_H

#include "itermap/link.h"
#include "itermap/task.h"

enum { PARCC_ORDER_ALIGNMENT = 16 };
enum parcc_order_kind { PARCC_ORDER_TASK, PARCC_ORDER_ECHO, PARCC_ORDER_SUMMONS, PARCC_ORDER_QUIT };

struct parcc_order {
    long kind;
    long twinned; /* ranges */
    struct parcc_task task;
};

struct parcc_move {
    int direction, site;
    long ranges;
};

struct parcc_reply {
    struct parcc_outcome outcome;
    long elapsed;
    long changes_size;
};

/* Carries out orders until told to quit. */
void parcc_site_serve(long offset);

#endif
