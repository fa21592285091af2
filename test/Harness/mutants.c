// The differential check notices a dropped halo, dependence or guard, each in its own loop.
// DEFINE: %{mutate} = not %differential %s --ranks 2 --transports mpi 2>&1
// DEFINE: %{mutant} = %S/Inputs/mutant.c -I%root/runtime -Wl,--wrap
// RUN: %differential %s --ranks 2 --transports mpi
// RUN: %{mutate} --cflags='-DDROP_HALO %{mutant}=parcc_box' | FileCheck %s -DLOOP=stencil
// RUN: %{mutate} --cflags='-DDROP_DEPENDENCE %{mutant}=parcc_split' | FileCheck %s -DLOOP=chains
// RUN: %{mutate} --cflags='-DDROP_GUARD %{mutant}=parcc_enter' | FileCheck %s -DLOOP=overlap
// CHECK: status 0, expected 0
// CHECK: +[[LOOP]]
#include <stdio.h>

#define N 1000
static double a[N], b[N], c[N], d[N];

static void print(const char *name, const double *x)
{
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned long)x[i];
    printf("%s %lx\n", name, hash);
}

static void increment(double *to, const double *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i;
    for (int i = 1; i < N - 1; i++) // splits
        b[i] = a[i - 1] + a[i + 1];
    print("stencil", b);
    for (int i = 100; i < N; i++) // splits
        c[i] = c[i - 100] + i;
    print("chains", c);
    increment(d + 1, d, N - 1);
    print("overlap", d);
}
