/* Shares between nodes, fed with made-up times. */
#include "check.h"

#include "itermap/balance.h"

enum { SITES = 4 };

/* Runs steps of 1 ms in all, and returns the last one's time over the least possible. */
static double run(struct parcc_balance *sites, const double *speeds, int steps, double moving)
{
    double slowest = 0, speed = 0;
    while (steps--) {
        double weight = 0;
        speed = slowest = 0;
        for (int i = 0; i < SITES; i++) {
            weight += sites[i].weight;
            speed += speeds[i];
        }
        for (int i = 0; i < SITES; i++) {
            double time = 1e6 * sites[i].weight / weight / speeds[i];
            sites[i].time += time;
            slowest = time > slowest ? time : slowest;
        }
        if (sites->time > PARCC_BALANCE_EVIDENCE)
            parcc_balance(sites, SITES, moving);
    }
    return slowest * speed / 1e6;
}

int main(void)
{
    static const double close[] = {1, 1.01, 0.99, 1}, apart[] = {1, 0.75, 0.5, 0.25};
    static const double reversed[] = {0.25, 0.5, 0.75, 1};
    struct parcc_balance sites[SITES];
    for (int i = 0; i < SITES; i++)
        sites[i] = (struct parcc_balance){PARCC_CORE_WEIGHT, 0};
    run(sites, close, 5000, 0);
    CHECK(sites[1].weight == PARCC_CORE_WEIGHT);
    CHECK(run(sites, apart, 5000, 0) < 1.04);
    /* Where moving is dear, a loss is borne for a while, but not for ever. */
    CHECK(run(sites, reversed, 100, 1e10) > 2);
    CHECK(run(sites, reversed, 100000, 1e10) < 1.04);
    return 0;
}
