/* What a transformation is allowed to change. */
#ifndef PARCC_TRANSFORM_LICENCE_H
#define PARCC_TRANSFORM_LICENCE_H

#include <stdbool.h>

typedef struct Licence {
    bool reassociate;    /* floating-point operations may be regrouped, in a fixed way */
    bool reorder_errno;  /* nothing reads errno, so libm calls may fail in any order */
    bool speculate_fenv; /* nothing reads exception flags, so unused operations may raise them */
    bool roll_back;      /* there is one thread, so memory may be put back as it was */
} Licence;

#endif
