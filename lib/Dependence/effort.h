/* Bounds the time that isl may take, in a way that does not depend on the machine or its load. */
#ifndef PARCC_DEPENDENCE_EFFORT_H
#define PARCC_DEPENDENCE_EFFORT_H

#include <isl/ctx.h>

/* Clears isl's error. From now on it fails after so many of its own operations, or so many
 * multiplications. One context at a time has an allowance. */
void effort_allow(isl_ctx *isl, unsigned long operations, unsigned long products);

#endif
