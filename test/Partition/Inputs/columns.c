/* Runs each step that has a second dimension in three parts of it, the last first, as a grid of
 * nodes might. Link with --wrap=parcc_split. */
#include "itermap/abi.h"

#include <string.h>

__typeof__(parcc_split) __real_parcc_split;

void __wrap_parcc_split(struct parcc_step *step, void *context, long context_size, long lower,
                        long upper, long period, double work)
{
    char *place = (char *)context + step->across - 1;
    long whole[2];

    if (!step->across) {
        __real_parcc_split(step, context, context_size, lower, upper, period, work);
        return;
    }
    memcpy(whole, place, sizeof whole);
    for (long length = whole[1] - whole[0], k = 3; k > 0; k--) {
        long part[2] = {whole[0] + length * (k - 1) / 3, whole[0] + length * k / 3};
        memcpy(place, part, sizeof part);
        if (part[0] < part[1])
            __real_parcc_split(step, context, context_size, lower, upper, period, work);
    }
    memcpy(place, whole, sizeof whole);
}
