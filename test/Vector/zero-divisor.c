// A division by zero kills the program though the loop is vectorized, but not in an idle lane.
// RUN: %differential %s --ranks 2 --transports auto
// RUN: %parcc %s -o %t.c && %mpicc -O2 %t.c -o %t
// RUN: not --crash env PARCC_FORCE=1 %t zero
#include <stdio.h>

#define N 4000
static int divisor[N], quotient[N];

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        divisor[i] = i % 7;
    for (int i = 0; i < N; i++) // splits
        if (divisor[i] != 0 || argc > 1)
            quotient[i] = (i * 31) / divisor[i] + i % divisor[i];
    long hash = 0;
    for (int i = 0; i < N; i++)
        hash = (hash * 3 + quotient[i]) % 1000003;
    printf("%ld\n", hash);
}
