// Clamped, mirrored and periodic subscripts are linear in the interior; channels join their row.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
#include "check.h"

#include <stdlib.h>

enum { W = 151, H = 5 };
unsigned char image[H * W * 4], blurred[H * W * 4];
double u[H * W], v[H * W];

static int clamp(int x, int last)
{
    return x < 0 ? 0 : x > last ? last : x;
}

static void blur(int width, int channels, int out_channels, int radius)
{
    for (int y = 0; y < H; y++)
        // CHECK-DAG: long {{flat}}
        // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++) {
                float sum = 0;
                for (int dx = -radius; dx <= radius; dx++)
                    sum += 0.1f * image[(y * width + clamp(x + dx, width - 1)) * channels + c];
                blurred[(y * width + x) * out_channels + c] = (unsigned char)sum;
            }
    SHOW(blurred);
}

static void wrap(int n)
{
    for (int y = 0; y < H; y++)
        // CHECK-DAG: line [[@LINE+1]], 8 lanes
        for (int x = 0; x < n; x++) {
            int right = x + 2;
            if (right >= n)
                right = n - 1;
            v[y * n + x] = u[y * n + (x + n - 1) % n] - u[y * n + (x + 1) % n] / 3 +
                           u[y * n + right] * u[y * n + abs(x - 1) % W];
        }
    SHOW(v);
}

static void threshold(int n, int weight)
{
    // CHECK-DAG: long {{threshold}}
    for (int x = 0; x < n; x++)
        if (weight <= x && u[x - weight] + 3 > u[x])
            v[x] = u[x - weight] + 3;
        else
            v[x] = u[x];
    SHOW(v);
}

int main(void)
{
    FILL(image, (unsigned char)next());
    FILL(u, next() % 1000 / 7.0);
    for (int width = 2; width <= W; width += 1 + width / 3) {
        blur(width, 3, 3, 4);
        blur(width, 3, 4, 1);
        blur(width, 1, 1, 0);
        wrap(width);
        threshold(H * width, (width * 37) % (6 * width));
    }
    return 0;
}
