/* Carries orders from rank 0 to the other sites, each site's in sequence. */
#ifndef PARCC_ITERMAP_POST_H
#define PARCC_ITERMAP_POST_H

#include "itermap/support.h"

/* On rank 0. Appends to the order for a site, padded to 16 bytes. Sites come in ascending order. */
void parcc_post_add(int site, const void *bytes, long size);
/* Starts sending, and returns how many bytes will have been sent once parcc_link_wait is done. */
long parcc_post_send(void);

/* An order as its site has it, until the next. */
struct parcc_letter {
    const char *at, *end;
};

struct parcc_letter parcc_post_receive(void);
/* Takes what one call of parcc_post_add gave. */
const void *parcc_post_read(struct parcc_letter *letter, long size);

#endif
