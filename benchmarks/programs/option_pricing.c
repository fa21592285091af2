// Monte Carlo price of an Asian option with a knock-out barrier. Each path has its own seed.
// small: 301
// expect: parallel
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NBINS 16

typedef struct {
    uint64_t state;
    int has_spare;
    double spare;
} rng_t;

struct contract {
    double spot, strike, barrier, rate, vol, years;
    int fixings;
};

static void rng_seed(rng_t *g, uint64_t seed)
{
    g->state = seed * 0xd1342543de82ef95u + 1;
    g->has_spare = 0;
    g->spare = 0;
}

static double rng_uniform(rng_t *g)
{
    uint64_t z = (g->state += 0x9e3779b97f4a7c15u);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return (z >> 11) / 9007199254740992.0;
}

/* Marsaglia's polar method. */
static double rng_normal(rng_t *g)
{
    double u, v, s;
    if (g->has_spare) {
        g->has_spare = 0;
        return g->spare;
    }
    do {
        u = 2 * rng_uniform(g) - 1;
        v = 2 * rng_uniform(g) - 1;
        s = u * u + v * v;
    } while (s >= 1 || s == 0);
    s = sqrt(-2 * log(s) / s);
    g->spare = v * s;
    g->has_spare = 1;
    return u * s;
}

/* Returns 0 if the path hits the barrier. */
static int simulate(const struct contract *c, rng_t *g, double *average)
{
    double dt = c->years / c->fixings, price = c->spot, total = 0;
    for (int t = 0; t < c->fixings; t++) {
        price *= exp((c->rate - 0.5 * c->vol * c->vol) * dt + c->vol * sqrt(dt) * rng_normal(g));
        if (price > c->barrier)
            return 0;
        total += price;
    }
    *average = total / c->fixings;
    return 1;
}

int main(int argc, char **argv)
{
    long paths = argc > 1 ? atol(argv[1]) : 500000, knocked_out = 0, bins[NBINS] = {0};
    struct contract c = {100, 100, 150, 0.03, 0.25, 1, 252};
    double sum = 0, sum2 = 0, average;
    rng_t g;

    // omp: parallel for private(g, average) reduction(+:sum, sum2, knocked_out, bins)
    for (long p = 0; p < paths; p++) {
        rng_seed(&g, p);
        if (!simulate(&c, &g, &average)) {
            knocked_out++;
            continue;
        }
        double payoff = fmax(average - c.strike, 0);
        int bin = (int)(payoff / 2);
        bins[bin < NBINS ? bin : NBINS - 1]++;
        sum += payoff;
        sum2 += payoff * payoff;
    }

    double mean = sum / paths, error = sqrt((sum2 / paths - mean * mean) / paths);
    printf("price %.17g +- %.17g\n", exp(-c.rate * c.years) * mean, error);
    printf("%ld paths knocked out\n", knocked_out);
    for (int b = 0; b < NBINS; b++)
        printf("%2d %ld\n", 2 * b, bins[b]);
    return 0;
}
