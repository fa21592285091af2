// PageRank by power iteration over each page's list of incoming links.
// small: 203 6
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DAMPING 0.85

struct page {
    int out_degree, in_degree, capacity;
    int *sources;
};

static unsigned long state = 88172645463325252ul;

static double random_fraction(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 11) / 9007199254740992.0;
}

static void add_link(struct page *pages, int from, int to)
{
    struct page *p = &pages[to];
    if (p->in_degree == p->capacity) {
        p->capacity = p->capacity ? 2 * p->capacity : 8;
        p->sources = realloc(p->sources, p->capacity * sizeof(int));
    }
    p->sources[p->in_degree++] = from;
    pages[from].out_degree++;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100000, rounds = argc > 2 ? atoi(argv[2]) : 900;
    struct page *pages = calloc(n, sizeof *pages);
    double *rank = malloc(n * sizeof *rank), *share = malloc(n * sizeof *share), change = 0;

    for (int v = 0; v < n; v++) {
        rank[v] = 1.0 / n;
        for (int links = 30 * random_fraction(); links > 0; links--) {
            double x = random_fraction();
            add_link(pages, v, (int)(n * x * x));
        }
    }

    for (int round = 0; round < rounds; round++) {
        double dangling = 0;
        // omp: parallel for reduction(+:dangling)
        for (int v = 0; v < n; v++) {
            if (pages[v].out_degree == 0)
                dangling += rank[v];
            else
                share[v] = rank[v] / pages[v].out_degree;
        }
        change = 0;
        // omp: parallel for reduction(+:change) schedule(dynamic, 512)
        for (int v = 0; v < n; v++) {
            const struct page *p = &pages[v];
            double incoming = dangling / n;
            for (int e = 0; e < p->in_degree; e++)
                incoming += share[p->sources[e]];
            double updated = (1 - DAMPING) / n + DAMPING * incoming;
            change += fabs(updated - rank[v]);
            rank[v] = updated;
        }
    }

    int best = 0;
    double moment = 0;
    for (int v = 0; v < n; v++) {
        moment += v * rank[v];
        if (rank[v] > rank[best])
            best = v;
    }
    printf("top page %d, rank %.17g\n", best, rank[best]);
    printf("last change %.17g, moment %.17g\n", change, moment);
    return 0;
}
