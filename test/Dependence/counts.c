// A trip count is trusted only where nothing in the condition has wrapped or will.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <limits.h>

static double a[2000];

static void window(unsigned start, unsigned count)
{
    for (unsigned u = start; u - start < count; u++) // splits
        a[u - start] += u;
}

static void every_byte(unsigned char last, int count)
{
    int k = 0;
    for (unsigned char c = 0; k < count && c <= last; c++, k += 2) // splits
        a[k] += c;
}

static void constants(unsigned top)
{
    int k = 0;
    for (unsigned u = 4294967000U; u + 395U < 1031; u += 2)
        a[k++] += u;
    k = 0;
    for (unsigned u = 0x80000000U; u < top && k < 2000; u += 0x200000, k++)
        a[k] += u;
    k = 0;
    for (long i = -6000000000000000000; i < 6000000000000000000; i += 10000000000000000)
        a[k++] += (double)i;
    for (long i = LONG_MIN; i < LONG_MIN + 1000; i++)
        a[i - LONG_MIN] *= 2;
}

static void limited(const size_t *limits, int rounds)
{
    for (int t = 0; t < rounds; t++) {
        size_t limit = limits[t];
        for (size_t i = 0; i < limit && i < 900; i++) // splits
            a[i] = a[i] * 0.5 + t;
    }
}

static void negative_offsets(size_t n)
{
    for (size_t i = 0; i < n; i++)
        a[i] = a[n + ~i] + 1;
    for (size_t i = 1; i < n; i++) {
        size_t back = i > 5 ? (size_t)-1 : 0;
        a[i] += a[i + back];
    }
}

static void windows(void)
{
    size_t k = 0;
    for (size_t i = 0; i < 200; i++) {
        for (size_t j = i * i - 2; j < i * i + 2; j++)
            k++;
        a[k + i] += 1;
    }
}

static void broken_cycle(void)
{
    for (int i = 0; i < 400; i++) {
        int side = 0;
        for (int k = 0; k < 9; side = 6 - side, k++) {
            side += 5;
            if (a[1000 + i + k] > 3000)
                break;
        }
        a[2 * i + (side > 1 ? 2 : 0)] += i;
    }
}

int main(void)
{
    size_t limits[] = {500, (size_t)-1, 700};
    window(5, 900);
    window(4294967000U, 900);
    every_byte(200, 512);
    every_byte(255, 512);
    constants(0xffffff00U);
    limited(limits, 3);
    negative_offsets(1000);
    fill(a + 1000, 1000);
    broken_cycle();
    windows();
    show(a, sizeof a);
}
