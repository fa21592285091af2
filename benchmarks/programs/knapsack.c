// The 0/1 knapsack problem by dynamic programming, keeping two rows of the table.
// small: 17 211
// expect: parallel
#include <stdio.h>
#include <stdlib.h>

struct item {
    int weight, value;
};

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 18000, capacity = argc > 2 ? atoi(argv[2]) : 500000;
    struct item *items = malloc(n * sizeof *items);
    long *best[2];
    int i, w;

    best[0] = calloc(capacity + 1, sizeof(long));
    best[1] = calloc(capacity + 1, sizeof(long));
    for (i = 0; i < n; i++) {
        items[i].weight = 1 + rand() % (8 * capacity / n + 1);
        items[i].value = items[i].weight + rand() % 100;
    }

    for (i = 0; i < n; i++) {
        // omp: parallel for
        for (w = 0; w <= capacity; w++) {
            long without = best[i & 1][w];
            if (items[i].weight <= w && best[i & 1][w - items[i].weight] + items[i].value > without)
                best[(i + 1) & 1][w] = best[i & 1][w - items[i].weight] + items[i].value;
            else
                best[(i + 1) & 1][w] = without;
        }
    }

    long sum = 0;
    for (w = 0; w <= capacity; w++)
        sum += best[n & 1][w];
    printf("best value %ld; summed over capacities %ld\n", best[n & 1][capacity], sum);
    return 0;
}
