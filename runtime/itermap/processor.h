/* What a kernel's results depend on besides its arguments: the floating-point environment, and the
 * variant of libm that the processor selects. */
#ifndef PARCC_ITERMAP_PROCESSOR_H
#define PARCC_ITERMAP_PROCESSOR_H

#include "itermap/support.h"

struct parcc_fp {
    unsigned control; /* rounding, precision, traps, flushing to zero */
    unsigned flags;   /* exceptions raised; sets of them can be or-ed */
};

/* The runtime's own arithmetic raises the inexact flag, so each entry point begins with the first
 * of these and ends with the second. Both take a few nanoseconds when nothing changes. */
struct parcc_fp parcc_fp_get(void);
void parcc_fp_set(struct parcc_fp fp);
/* Whether an exception would trap, which shows the order of iterations. */
bool parcc_fp_traps(struct parcc_fp fp);
/* Whether the processor has fused multiply-add. */
bool parcc_fp_can_fuse(void);

/* Equal on two ranks only if libm gives the same results on both. Never 0. */
unsigned parcc_libm_identity(void);

#endif
