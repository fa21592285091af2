// A private copy is null where the original is, and no larger than the object that it copies.
// RUN: %differential %s
#include "../Inputs/sample.h"

static double x[1004], out[1000];
static unsigned key[1000];

static void counted(long *counts, unsigned buckets)
{
    for (int i = 0; i < 1000; i++) { // splits
        out[i] += x[i];
        if (counts)
            counts[key[i] % buckets]++;
    }
}

static void buffered(double *scratch)
{
    for (int i = 0; i < 1000; i++) // splits
        if (scratch != NULL) {
            for (int j = 0; j < 4; j++)
                scratch[j] = x[i + j];
            out[i] += scratch[0] * scratch[3];
        }
}

static void read_by_the_increment(void)
{
    double pair[2];
    for (int i = 0; i < 1000; out[i] += pair[0] * pair[1], i++) // splits
        for (int j = 0; j < 2; j++)
            pair[j] = x[i + j];
}

static void running(double *scratch, int m)
{
    for (int i = 0; i < 1000; i++) { // splits
        for (int j = 0; j < m; j++)
            scratch[j] = (j ? scratch[j - 1] * 0.5 : 0) + x[i + j];
        out[i] += scratch[m - 1];
    }
}

int main(void)
{
    static long counts[16];
    double scratch[4];
    fill(x, 1004);
    for (int i = 0; i < 1000; i++)
        key[i] = sample() % 16;
    counted(counts, 16);
    counted(counts, 4000000000U);
    counted(NULL, 16);
    buffered(scratch);
    buffered(NULL);
    running(scratch, 4);
    read_by_the_increment();
    show(out, sizeof out);
    show(counts, sizeof counts);
}
