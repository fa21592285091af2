/* Follows the sites' speeds. */
#include "itermap/balance.h"

#include "itermap/support.h"

#define BALANCE_MEMORY 5e8 /* nanoseconds */

#define BALANCE_NOISE 0.03 /* of the slowest site's time */
#define BALANCE_LEAST 0.02 /* of the mean weight: enough for a site still to be timed */

static void balance_apply(struct parcc_balance *sites, int count, double ideal, double least)
{
    int i;
    for (i = 0; i < count; i++) {
        if (sites[i].time > 0)
            sites[i].weight = (int)PARCC_MAX(sites[i].weight * ideal / sites[i].time, least);
        sites[i].time = 0;
    }
}

PARCC_SHARED void parcc_balance(struct parcc_balance *sites, int count, double moving)
{
    double weight = 0, speed = 0, slowest = 0, ideal, lost;
    int i;
    for (i = 0; i < count; i++) {
        if (sites[i].time > 0) {
            weight += sites[i].weight;
            speed += sites[i].weight / sites[i].time;
            slowest = PARCC_MAX(slowest, sites[i].time);
        }
    }
    ideal = weight / speed;
    lost = slowest - ideal;
    if (lost > BALANCE_NOISE * slowest && lost > moving * lost / slowest + moving / 8)
        balance_apply(sites, count, ideal, PARCC_MAX(BALANCE_LEAST * weight / count, 1));
    else if (slowest > PARCC_MAX(BALANCE_MEMORY, 8 * moving))
        for (i = 0; i < count; i++)
            sites[i].time /= 2;
}
