/* More cycles balance better, but a sliding step is planned at every call, in time that grows with
 * its number of blocks. In a factorization the two costs meet at a fixed height of block. */
#include "itermap/cycles.h"

enum { CYCLES_FEWEST = 4, CYCLES_MOST = 16, CYCLES_BLOCK = 48 /* rows, on a node of one rank */ };

static long cycles_period(long iterations, long cycles, struct parcc_team team)
{
    return (iterations / cycles / team.ranks + 1) * team.ranks;
}

PARCC_SHARED long parcc_cycles_uneven(long iterations, struct parcc_team team)
{
    return cycles_period(iterations, CYCLES_MOST, team);
}

/* The height grows with the square root of a node's ranks. */
static long cycles_count(long iterations, struct parcc_team team)
{
    long cycles = CYCLES_MOST, height = iterations / team.sites / CYCLES_BLOCK;
    while (cycles > CYCLES_FEWEST && cycles * cycles * team.members > height * height)
        cycles--;
    return cycles;
}

/* Steps over about as many iterations take the same period, since they likely share their rows. */
PARCC_SHARED long parcc_cycles_sliding(struct parcc_cycles *cycles, long *latest, long iterations,
                                       struct parcc_team team)
{
    static long epoch;
    epoch += *latest == 0;
    if (cycles->epoch != epoch || iterations / (2L * CYCLES_MOST) >= cycles->period) {
        long period = cycles_period(iterations, cycles_count(iterations, team), team);
        if (period >= 2 * *latest || *latest >= 2 * period)
            *latest = period;
        *cycles = (struct parcc_cycles){.epoch = epoch, .period = *latest};
    }
    return cycles->period;
}
