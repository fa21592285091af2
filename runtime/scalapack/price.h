/* Puts dense calls to the cost model that loops use. For rank 0. */
#ifndef PARCC_SCALAPACK_PRICE_H
#define PARCC_SCALAPACK_PRICE_H

#include "scalapack/dense.h"

/* Whether the call is not worth a thought. On any thread. */
int parcc_price_is_small(const struct parcc_dense_call *call);
/* Whether to spread the call. Either way its clock starts, and a report may follow. */
int parcc_price_choose(const struct parcc_dense_call *call);
void parcc_price_report(void);

#endif
