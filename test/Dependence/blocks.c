// The guard knows where the last block of a row ends, and expects a seed to wrap around.
// RUN: %differential %s --ranks 2
#include "../Inputs/sample.h"

static double image[65 * 64], row[64];

static void flatten(int width, int top, int left)
{
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            image[(top + y) * width + left + x] -= image[top * width + left] / 3;
}

static void whole(int width)
{
    for (int top = 0; top < width; top += 8) // splits
        for (int left = 0; left < width; left += 8)
            flatten(width, top, left);
}

static void ragged(int width)
{
    for (int top = 0; top < width; top += 8) // stays
        for (int left = 0; left < width; left += 8)
            flatten(width, top, left);
}

static void resample(int count, int n)
{
    for (int trial = 0; trial < count; trial++) { // splits
        unsigned seed = (unsigned)trial * 2654435761U + 1;
        for (int i = 0; i < n; i++) {
            seed = seed * 1664525 + 1013904223;
            row[i] = (seed >> 8) % 100;
        }
        image[trial] += row[trial % n];
    }
}

int main(void)
{
    fill(image, 65 * 64);
    whole(64);
    ragged(60);
    resample(500, 64);
    show(image, sizeof image);
}
