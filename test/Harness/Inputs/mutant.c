/* Spoils what generated code tells the runtime. Link with --wrap for the matching function. */
#include "itermap/abi.h"

#ifdef DROP_HALO
__typeof__(parcc_box) __real_parcc_box;

void __wrap_parcc_box(struct parcc_footprint *footprint, int mode, long size, int rank,
                      const struct parcc_dim *dims)
{
    struct parcc_dim narrowed[rank + 1];
    for (int k = 0; k < rank; k++) {
        narrowed[k] = dims[k];
        narrowed[k].first += mode == PARCC_READ;
    }
    __real_parcc_box(footprint, mode, size, rank, narrowed);
}
#endif

#ifdef DROP_DEPENDENCE
__typeof__(parcc_split) __real_parcc_split;

void __wrap_parcc_split(struct parcc_step *step, void *context, long context_size, long lower,
                        long upper, long period, double work)
{
    __real_parcc_split(step, context, context_size, lower, upper, 0, work);
}
#endif

#ifdef DROP_GUARD
__typeof__(parcc_enter) __real_parcc_enter;

static void touch_nothing(const void *context, long first, long end,
                          struct parcc_footprint *footprint)
{
}

int __wrap_parcc_enter(struct parcc_region *region, const void *context, double work, double serial)
{
    region->footprint = touch_nothing;
    return __real_parcc_enter(region, context, work, serial);
}
#endif
