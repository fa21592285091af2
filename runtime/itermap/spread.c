/* The cost model across nodes. */
#include "itermap/spread.h"

#include "itermap/crew.h"
#include "itermap/region.h"
#include "itermap/remote.h"

#define SPREAD_UNCACHED_BYTE 0.15 /* nanoseconds that the link's speed, measured in cache, omits   \
                                   */
#define SPREAD_FRESH_BYTE 1.0     /* the first touch of a mirror's page, which later calls share */

static double spread_time(const struct parcc_model *model, const struct parcc_demand *demand)
{
    int sites = parcc_remote_sites(), ranks = parcc_remote_cores(sites);
    double away = (double)demand->bytes * (1 - (double)parcc_crew_cores() / ranks);
    return demand->work * parcc_cost_rate(model, PARCC_IMPROVED) / ranks +
           away * (parcc_remote_link().byte + SPREAD_UNCACHED_BYTE + SPREAD_FRESH_BYTE);
}

PARCC_SHARED double parcc_spread_predict(const struct parcc_model *model,
                                         const struct parcc_demand *demand, double on_node)
{
    double time = spread_time(model, demand);
    return time < on_node ? time : -1;
}

PARCC_SHARED bool parcc_spread_choose(struct parcc_call *call, const struct parcc_model *model,
                                      double work)
{
    int sites = parcc_remote_sites(), ranks = parcc_remote_cores(sites);
    if (work * parcc_cost_rate(model, 0) < 10 * parcc_remote_link().round_trip)
        return false;
    call->team = (struct parcc_team){parcc_crew_cores(), sites, ranks};
    return true;
}

PARCC_SHARED void parcc_spread_observe(const struct parcc_call *call, long time)
{
    (void)call, (void)time;
}
