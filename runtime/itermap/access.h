/* The sets of bytes that some iterations use, from the footprint of their step. */
#ifndef PARCC_ITERMAP_ACCESS_H
#define PARCC_ITERMAP_ACCESS_H

#include "itermap/footprint.h"
#include "itermap/panel.h"

struct parcc_access {
    struct parcc_bytes needed;  /* must be current beforehand: those read, and `partial` */
    struct parcc_bytes partial; /* may be written; has no panels */
    struct parcc_bytes full;    /* are written */
};

enum parcc_boxes { PARCC_KERNEL_BOXES = 1, PARCC_MERGE_BOXES = 2, PARCC_ALL_BOXES = 3 };

/* How boxes may be simplified for one site. To *adopt* bytes is to count them as read and surely
 * written, so that they stay on the site and come back whole, changed or not. That is right only if
 * they are the program's own, and no other site or thread writes them meanwhile. */
struct parcc_latitude {
    bool exact; /* follow indirect subscripts */
    /* Whether to adopt the gaps in sure writes, and other writes within `proven`. May be null. */
    bool (*may_adopt)(void);
    const parcc_spans *proven;
    /* For a step that slides down the rows of a matrix, or else null: whether it adopts the gaps
     * between rows, of any size. A box whose hull is at hand then needs no closer look. */
    bool *whole_rows;
    bool (*at_hand)(int site, struct parcc_range hull);
    int site;

    bool adopted, followed; /* set if that happened */
    bool scattered;         /* set if the writes that were followed are of no use */
};

void parcc_access_clear(struct parcc_access *access);
/* Adds the chosen boxes of the iterations that the cursor gives. */
void parcc_access_add(struct parcc_access *access, parcc_footprint_fn *function,
                      const void *context, struct parcc_cursor cursor, enum parcc_boxes boxes);
/* Likewise for the kernel's boxes. */
void parcc_access_add_freely(struct parcc_access *access, parcc_footprint_fn *function,
                             const void *context, struct parcc_cursor cursor,
                             struct parcc_latitude *latitude);
/* Makes the sets normal, and drops from `needed` and `partial` what is not mapped. */
void parcc_access_finish(struct parcc_access *access);
/* Clears, adds and finishes. */
void parcc_access_find(struct parcc_access *access, parcc_footprint_fn *function,
                       const void *context, struct parcc_cursor cursor, enum parcc_boxes boxes);

/* Leaves ranges alone. */
void parcc_access_unfold(struct parcc_access *access);

#endif
