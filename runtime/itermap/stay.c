/* Carries the cost model's state from region to region, and serves the accesses between them. */
#include "itermap/stay.h"

#include "itermap/fleet.h"
#include "itermap/footprint.h"
#include "itermap/remote.h"
#include "itermap/settings.h"
#include "shmdev/heap.h"

/* Rank 0 would do better to fetch everything than to go on asking for one element at a time. */
enum { STAY_MOST_TOUCHES = 1024 };

/* One loop's, kept from call to call. */
struct stay_history {
    struct parcc_spread spread;
    double work; /* of all regions */
    long busy;
};

struct stay_touch {
    const void *address;
    long size; /* negative for the object around the address */
    int mode;
};

PARCC_SHARED int parcc_away;

static __thread enum { STAY_NONE, STAY_BETWEEN, STAY_LENT, STAY_JOINED } stay_phase;

static struct {
    struct stay_history *history;
    struct parcc_profile_entry *charged;
    long threshold; /* parcc_threshold, while that is suspended */
    long touches;   /* since the last region */
    long sight;
} stay_state;

/* While data is away, even a small loop must enter its region, which claims what it needs. */
static void stay_note_holding(void)
{
    if (parcc_away == parcc_remote_holding)
        return;
    if (parcc_remote_holding)
        stay_state.threshold = parcc_threshold;
    parcc_threshold = parcc_remote_holding ? -__LONG_MAX__ - 1 : stay_state.threshold;
    parcc_away = parcc_remote_holding;
}

PARCC_SHARED int parcc_stay_begin(void **state)
{
    int sites = parcc_settings_override() ? parcc_fleet_size() : parcc_fleet_fit();
    if (sites < 2 || !parcc_region_close())
        return 0;
    if (!*state)
        *state = parcc_alloc(1, sizeof *stay_state.history, true);
    stay_state.history = *state;
    stay_phase = STAY_BETWEEN;
    return 1;
}

PARCC_SHARED void parcc_stay_end(void)
{
    if (stay_phase == STAY_NONE)
        return;
    parcc_recall();
    stay_phase = STAY_NONE;
    parcc_region_open();
}

/* Regions. */

PARCC_SHARED bool parcc_stay_lend(void)
{
    if (stay_phase != STAY_BETWEEN)
        return false;
    stay_phase = STAY_LENT;
    return true;
}

PARCC_SHARED bool parcc_stay_take_back(void)
{
    if (stay_phase == STAY_NONE)
        return false;
    stay_phase = STAY_BETWEEN;
    stay_state.touches = 0;
    parcc_visit.charged = stay_state.charged;
    stay_note_holding();
    return true;
}

static bool stay_may_spread(const struct parcc_demand *demand)
{
    static const struct parcc_model untimed;
    const struct stay_history *history = stay_state.history;
    if (parcc_remote_holding || parcc_settings_override())
        return true;
    return history->work >= history->spread.retired &&
           demand->work * parcc_cost_rate(&untimed, demand->flags) >
               parcc_fleet_latency(parcc_fleet_fit());
}

PARCC_SHARED bool parcc_stay_invites(const struct parcc_demand *demand)
{
    if (stay_phase != STAY_LENT)
        return false;
    parcc_visit.charged = stay_state.charged;
    parcc_memo_take_sight();
    if (stay_may_spread(demand))
        return true;
    stay_state.history->work += demand->work;
    return false;
}

PARCC_SHARED void parcc_stay_join(struct parcc_visit *visit)
{
    const struct stay_history *history = stay_state.history;
    stay_phase = STAY_JOINED;
    stay_state.sight = parcc_memo_take_sight();
    visit->spread = history->spread;
    visit->busy = history->busy;
    visit->timed_work = history->work;
    visit->demand.work += history->work;
}

PARCC_SHARED void parcc_stay_part(struct parcc_visit *visit)
{
    struct stay_history before = *stay_state.history;
    *stay_state.history = (struct stay_history){visit->spread, visit->timed_work, visit->busy};
    stay_state.charged = visit->charged;
    visit->timed_work -= before.work;
    visit->busy -= before.busy;
}

PARCC_SHARED bool parcc_stay_joined(void)
{
    return stay_phase == STAY_JOINED;
}

PARCC_SHARED long parcc_stay_sight(void)
{
    return parcc_stay_joined() ? stay_state.sight : 0;
}

PARCC_SHARED bool parcc_runs_once(const struct parcc_step *step)
{
    return (step->flags & PARCC_ONCE) && !parcc_stay_joined();
}

/* Rank 0's own accesses. */

PARCC_SHARED void parcc_recall(void)
{
    if (stay_phase == STAY_NONE || !parcc_remote_holding)
        return;
    parcc_region_fetch(NULL);
    stay_note_holding();
}

static void stay_footprint(const void *context, long first, long end,
                           struct parcc_footprint *footprint)
{
    const struct stay_touch *touch = context;
    (void)first, (void)end;
    parcc_piece(footprint, touch->address);
    if (touch->size < 0)
        parcc_object(footprint, touch->mode);
    else
        parcc_box(footprint, touch->mode, touch->size, 0, NULL);
}

/* A region's guard may peek at any number of rows. Once it has passed, they are all at home. */
PARCC_SHARED void parcc_fetch(const void *address, long size, int mode)
{
    if (stay_phase == STAY_BETWEEN && ++stay_state.touches > STAY_MOST_TOUCHES)
        parcc_recall();
    else if (stay_phase == STAY_BETWEEN || stay_phase == STAY_LENT)
        parcc_claim(stay_footprint, &(struct stay_touch){address, size, mode});
}

static void stay_discard(struct parcc_range block)
{
    parcc_claim(stay_footprint,
                &(struct stay_touch){(const void *)block.begin, (long)(block.end - block.begin),
                                     PARCC_WRITE | PARCC_FULL});
    parcc_deal_note_free(block);
}

/* Only the runtime's own allocator tells where a block ends. */
PARCC_SHARED void *parcc_discard(void *address)
{
    if (stay_phase == STAY_NONE || !parcc_remote_holding || !address)
        return address;
    if (parcc_heap_holds(address))
        stay_discard(parcc_heap_block(address));
    else
        parcc_recall();
    return address;
}

PARCC_SHARED void parcc_resize(struct parcc_local *local, long size)
{
    if (local->address)
        parcc_release(parcc_discard(local->address));
    *local = (struct parcc_local){size < 0 ? NULL : parcc_alloc(size, 1, false), size};
}
