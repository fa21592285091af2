/* Which nodes have room for a region, among made-up ones. */
#include "check.h"

#include "itermap/fleet.h"

int main(void)
{
    static const long memories[] = {0, 1000, 400, 1000};
    enum { SITES = PARCC_LENGTH(memories) };
    struct parcc_site sites[SITES];
    struct parcc_task task = {0};
    int weights[SITES];
    for (int i = 0; i < SITES; i++)
        sites[i] = (struct parcc_site){.ranks = 1, .cores = 1, .weight = 1, .memory = memories[i]};
    parcc_fleet_start(sites, SITES);

    CHECK(parcc_fleet_admit(800, false) == SITES);
    CHECK(parcc_fleet_admit(800, true) == SITES - 1);
    parcc_fleet_weigh(&task, SITES - 1, weights);
    CHECK(weights[0] > 0 && weights[1] > 0 && weights[2] == 0 && weights[3] > 0);
    CHECK(parcc_fleet_admit(1600, false) == SITES - 1);

    /* A region that fits nowhere leaves the nodes to later ones. */
    CHECK(parcc_fleet_admit(1600, true) == 1);
    CHECK(parcc_fleet_fit() == SITES);
    return 0;
}
