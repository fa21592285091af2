// Element types, strides, records, and arrays that each iteration owns.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
// RUN: env MPICH_CC=clang-19 %{agrees}
// RUN: %mpicc -std=c99 -pedantic -Wall -Wextra -Wshadow -Werror -fsyntax-only -I%S/Inputs %t/out.c
#include "check.h"

#include <math.h>
#include <stdlib.h>

enum { N = 517 };
unsigned char rgb[3 * N], grey[N];
short wave[N];
_Bool flag[N];
float pairs[2 * N], f[N];
double d[N], reversed[N];
unsigned long hashes[N];
struct Body {
    double x, force;
    int kind;
} bodies[N];

static void conversions(int n)
{
    // CHECK-DAG: line [[@LINE+1]], 16 lanes
    for (int i = 0; i < n; i++)
        grey[i] = (unsigned char)(0.3f * rgb[3 * i] + 0.6f * rgb[3 * i + 1] + rgb[3 * i + 2] / 9.f);
    SHOW(grey);

    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (long i = 0; i < n; i++) {
        signed char low = (signed char)wave[i];
        flag[i] = low < 0 || abs(wave[i]) > 20000;
        wave[i] = (short)(low * 300 + (wave[i] >> 3));
        hashes[i] = (hashes[i] + (unsigned long)i) * 0x9e3779b97f4a7c15UL >> (low & 7);
        d[i] = (double)(unsigned)hashes[i] / (float)(i + 1);
    }
    SHOW(flag);
    SHOW(wave);
    SHOW(hashes);

    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = n - 1; i >= 0; i--)
        reversed[n - 1 - i] = d[i] / sqrtf(pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1]);
    SHOW(reversed);
}

static void forces(struct Body *b, int n)
{
    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (j != i && b[j].kind != 0)
                b[i].force += b[j].kind / (b[j].x - b[i].x + 0.001);
    SHOW(bodies);
}

static void own_arrays(int n, int degree)
{
    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = 0; i < n; i++) {
        float terms[40];
        terms[0] = pairs[i];
        for (int j = 1; j < degree; j++)
            terms[j] = 1 / (1 + terms[j - 1] * (float)j);
        float sum = terms[grey[i] % 8];
        for (int j = degree - 1; j >= 0; j--)
            sum = sum * 0.5f + terms[j];
        f[i] = sum;
    }
    SHOW(f);
}

int main(int argc, char **argv)
{
    (void)argv;
    FILL(rgb, (unsigned char)(next() % 250));
    FILL(wave, (short)next());
    FILL(pairs, (float)(1 + next() % 100));
    for (int i = 0; i < N; i++) {
        bodies[i].x = next() % 1000;
        bodies[i].kind = (int)(next() % 4);
    }
    conversions(N + 1 - argc);
    forces(bodies, N + 1 - argc);
    own_arrays(N + 1 - argc, 39 + argc);
    return 0;
}
