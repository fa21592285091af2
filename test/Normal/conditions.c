// A condition with side effects still gives a trip count, and leaves its counter as C does.
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 150 };
static long a[N + 1];

typedef struct {
    int first, last;
} Range;

static int size(const Range *r)
{
    int span = r->last - r->first;
    if (span < 0)
        return 0;
    return span;
}

static void count(int trips)
{
    int n = trips, i = 0, j = 0;
    unsigned char small = (unsigned char)trips;
    Range r = {3, 3 + trips};

    while (n--) // splits
        a[n] += n;
    printf("%d\n", n);
    n = trips;
    while (--n > 0) // splits
        a[n] *= 3;
    while (i++ < trips) // splits
        a[i] -= 7;
    while (small--) // splits
        a[small] ^= 5;
    do
        a[j] += 11;
    while (j++ < trips);
    for (int k = 0; k < size(&r); k++) // splits
        a[k] += k;
    printf("%d %d %d %d\n", n, i, j, small);
}

static void inner_breaks(void)
{
    for (int i = 0; i < N; i++) { // splits
        int left = i % 13, steps = 0;
        while (left-- && ++steps < 9) {
            if (left == 4 && i % 2)
                continue;
            if (left == i % 7)
                break;
            a[i] += left;
        }
        a[i] += 100 * left + steps;
    }
}

int main(void)
{
    count(N);
    count(1);
    count(0);
    inner_breaks();
    for (int i = 0; i <= N; i++)
        printf("%ld\n", a[i]);
}
