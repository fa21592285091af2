/* Deals a call's units to the sites, and finds what each will touch. A deal that may recur is kept
 * under the values that its step's footprint depends on, until parcc_deal_forget. */
#ifndef PARCC_ITERMAP_DEAL_H
#define PARCC_ITERMAP_DEAL_H

#include "itermap/cycles.h"
#include "itermap/directory.h"
#include "itermap/script.h"

/* Some units of a call, and how to deal them. */
struct parcc_hand {
    const struct parcc_step *step;
    const struct parcc_assignment *assignment;
    struct parcc_cycles *cycles;
    bool warm;     /* the sites have run this step before, and have touched its memory */
    bool lasting;  /* it will recur often enough to repay following indirect subscripts */
    bool overlaps; /* a site's units are worth cutting into parts, so that data moves as they run */
    double rate; /* of the link, in bytes a nanosecond; 0 in a forced run, where only bytes count */
};

struct parcc_deal {
    long serial; /* 0 if it is not kept */
    bool recurs; /* it has been asked for again */
    long time;   /* that it took to make */
    int parts;
    bool contested; /* several sites may write the same bytes */
    bool twinned;   /* some site but rank 0's only may write something */
    /* Each of these has an item for each part, and within it for each site. */
    struct parcc_part *shares;
    struct parcc_access *accesses;
};

/* These last until the next deal. Sites with no weight get nothing. */
struct parcc_deal *parcc_deal_step(const struct parcc_hand *hand, const int *weights, int sites,
                                   const struct parcc_directory *directory);
/* An access that rank 0 makes alone. */
struct parcc_deal *parcc_deal_claim(const struct parcc_access *access, int sites);

/* Says that a kernel changed this byte, which proves that its object is the program's. */
void parcc_deal_note_write(uintptr_t address);
/* Withdraws that proof, for a block of the heap. */
void parcc_deal_note_free(struct parcc_range block);
void parcc_deal_forget(void);

#endif
