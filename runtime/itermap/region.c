/* Entering and leaving regions. These leave errno and the floating-point flags as they were. */
#include "itermap/region.h"

#include "itermap/attempt.h"
#include "itermap/checkpoint.h"
#include "itermap/reach.h"
#include "itermap/remote.h"
#include "itermap/stage.h"
#include "itermap/stay.h"
#include "shmdev/pin.h"
#include "shmdev/share.h"

PARCC_SHARED struct parcc_visit parcc_visit;

static int region_lock;
static const struct parcc_region *region_current;
static PARCC_VECTOR(void *) region_scratch;
static parcc_spans region_touched;

PARCC_SHARED bool parcc_region_close(void)
{
    return !__atomic_exchange_n(&region_lock, 1, __ATOMIC_ACQUIRE);
}

PARCC_SHARED void parcc_region_open(void)
{
    __atomic_store_n(&region_lock, 0, __ATOMIC_RELEASE);
}

static bool region_acquire(void)
{
    return parcc_stay_lend() || parcc_region_close();
}

static void region_release(void)
{
    if (!parcc_stay_take_back())
        parcc_region_open();
}

static bool region_begin(const struct parcc_request *request)
{
    const struct parcc_demand *demand = request->demand;
    parcc_stage_hold();
    parcc_visit.reach = parcc_reach_choose(request);
    if (parcc_visit.reach == PARCC_ORIGINAL) {
        parcc_stage_release();
        region_release();
        return false;
    }
    region_current = request->region;
    parcc_pin_return();
    parcc_share_prepare(region_touched.items, region_touched.count, demand->work + demand->serial);
    if (request->stays)
        parcc_stay_join(&parcc_visit);
    return true;
}

/* Out of line, so that coasting saves no registers. */
static __attribute__((__noinline__)) bool
region_try(struct parcc_region *region, const void *context, double work, double serial)
{
    struct parcc_fp fp = parcc_fp_get();
    int error = errno;
    bool entered;
    if (!region_acquire())
        return false;
    parcc_visit = (struct parcc_visit){.demand = {.work = PARCC_MAX(work, 1),
                                                  .serial = serial,
                                                  .flags = region->flags,
                                                  .portable = !parcc_fp_traps(fp)}};
    entered = region_begin(&(struct parcc_request){region, context, __builtin_dwarf_cfa(),
                                                   &parcc_visit.demand, &region_touched,
                                                   parcc_stay_invites(&parcc_visit.demand)});
    parcc_fp_set(fp);
    errno = error;
    if (entered && (region->flags & PARCC_SPECULATIVE))
        parcc_checkpoint_save();
    return entered;
}

PARCC_SHARED int parcc_enter(struct parcc_region *region, const void *context, double work,
                             double serial)
{
    return (parcc_away || !parcc_reach_coasts(region, work)) &&
           region_try(region, context, work, serial);
}

PARCC_SHARED void parcc_original_done(struct parcc_region *region)
{
    if (parcc_reach_awaits_original(region) && region_acquire()) {
        struct parcc_fp fp = parcc_fp_get();
        int error = errno;
        parcc_reach_report_original(region);
        errno = error;
        parcc_fp_set(fp);
        region_release();
    }
}

PARCC_SHARED void parcc_region_fetch(const struct parcc_access *access)
{
    int error = errno;
    struct parcc_fp fp = parcc_fp_get();
    if (access)
        parcc_remote_claim(access);
    else
        fp.flags |= parcc_remote_recall();
    if (parcc_visit.charged)
        parcc_profile_spend(parcc_visit.charged, parcc_traffic.time, 0);
    parcc_fp_set(fp);
    errno = error;
}

PARCC_SHARED void parcc_claim(parcc_footprint_fn *footprint, const void *context)
{
    static struct parcc_access access;
    if (!parcc_remote_holding)
        return;
    parcc_access_find(&access, footprint, context, PARCC_ONE_RUN(0, 1), PARCC_ALL_BOXES);
    parcc_region_fetch(&access);
}

PARCC_SHARED void *parcc_scratch(long size)
{
    char *memory = *PARCC_PUSH(region_scratch) = parcc_alloc(size, 1, false);
    struct parcc_demand *demand = &parcc_visit.demand;
    region_touched.count = 0;
    parcc_spans_add(&region_touched, (uintptr_t)memory, (uintptr_t)memory + size);
    demand->portable =
        demand->portable && parcc_stage_survey(&region_touched, &demand->staged_bytes);
    return memory;
}

static void region_report(const struct parcc_visit *visit)
{
    struct parcc_fp fp = parcc_fp_get();
    parcc_reach_report(region_current, (struct parcc_experience){.work = visit->timed_work,
                                                                 .busy = visit->busy,
                                                                 .merging = visit->merging,
                                                                 .excused = visit->excused,
                                                                 .typical = !visit->unsettled,
                                                                 .abandoned = visit->abandoned});
    parcc_fp_set(fp);
}

PARCC_SHARED int parcc_leave(void)
{
    bool abandoned = parcc_visit.abandoned;
    if (parcc_stay_joined())
        parcc_stay_part(&parcc_visit);
    else if (parcc_remote_holding)
        parcc_region_fetch(NULL);
    while (region_scratch.count > 0)
        parcc_release(parcc_discard(region_scratch.items[--region_scratch.count]));
    region_report(&parcc_visit);
    parcc_attempts_end();
    if (abandoned)
        parcc_checkpoint_restore();
    parcc_stage_release();
    region_release();
    return !abandoned;
}
