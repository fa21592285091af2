/* Moves the directory on. It is opened for some accesses, exchanges are made of them, and it is
 * closed. An exchange takes one access for each site. */
#ifndef PARCC_ITERMAP_EXCHANGE_H
#define PARCC_ITERMAP_EXCHANGE_H

#include "itermap/directory.h"

/* Bytes that must move before an exchange's iterations run. */
struct parcc_flow {
    struct parcc_panel bytes;
    int source;
    bool fresh; /* written by the iterations of the exchange before */
    struct parcc_siteset to;
};
typedef PARCC_VECTOR(struct parcc_flow) parcc_flows;

void parcc_exchange_open(struct parcc_directory *directory, const struct parcc_access *accesses,
                         int exchanges, int sites);
/* Gives the next exchange's flows, and records them and the writes that follow. Bytes that a site
 * surely writes become its own. Those that it only may write stay rank 0's, which must need them
 * too, and come back as changes. */
void parcc_exchange_next(parcc_flows *flows);
void parcc_exchange_close(void);

/* The flows that would bring each site all that it touches in some exchanges. */
void parcc_exchange_lacking(const struct parcc_directory *directory,
                            const struct parcc_access *accesses, int exchanges, int sites,
                            parcc_flows *flows);

#endif
