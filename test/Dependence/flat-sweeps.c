// One loop or call may sweep all of a matrix whose rows the rest of the nest tells apart.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <string.h>

enum { IMAGES = 101, ROOM = 200 };
static double images[IMAGES + ROOM], work[ROOM], out[IMAGES];

#define GRADIENT(s)                                                                                \
    for (int y = 1; y < height; y++)                                                               \
        for (int x = 1; x < width; x++)                                                            \
            out[s] = 0.5 * out[s] + work[y * width + x] - work[(y - 1) * width + x - 1];

static int by_product(int width, int height)
{
    int k = -1;
    for (int s = 0; s < IMAGES; s++) { // splits
        for (k = 0; k < width * height; k++)
            work[k] = images[s + k];
        GRADIENT(s)
    }
    return k;
}

static void by_total(int width, int height, int size)
{
    for (int s = 0; s < IMAGES; s++) { // splits
        for (int k = 0; k < size; k++)
            work[k] = images[s + k];
        GRADIENT(s)
    }
}

static void by_call(int width, int height)
{
    for (int s = 0; s < IMAGES; s++) { // splits
        memcpy(work, images + s, width * height * sizeof *work);
        GRADIENT(s)
    }
}

static void inner_rows(int width, int height)
{
    for (int s = 0; s < IMAGES; s++) { // splits
        for (size_t k = 0; k < (size_t)width; k++)
            work[k] = 0;
        for (int k = width; k < width * height; k++)
            work[k] = images[s + k];
        GRADIENT(s)
    }
}

// The guard of the time loop fails, so the loop inside needs a region too.
static void point_source(double *a, double *b, int width, int height, int source)
{
    for (int t = 0; t < 20; t++) {
        for (int y = 1; y < height; y++) // splits
            for (int x = 1; x < width; x++)
                b[y * width + x] = 0.5 * (a[y * width + x - 1] + a[(y - 1) * width + x]);
        for (int y = 1; y < height; y++)
            for (int x = 1; x < width; x++)
                a[y * width + x] = b[y * width + x];
        a[source] = t;
    }
}

int main(int argc, char **argv)
{
    int width = 12 + argc, height = 9 + !argv;
    fill(images, IMAGES + ROOM);
    printf("%d\n", by_product(width, height));
    by_total(width, height, width * height);
    by_call(width, height);
    show(work, sizeof work);
    inner_rows(width, height);
    point_source(images, work, width, height, 3 * width + 2);
    // These fail their guards.
    printf("%d\n", by_product(-width, -height));
    by_total(width, height, width * height - 1);
    by_total(width, height, width);
    show(work, sizeof work);
    show(out, sizeof out);
}
