// What gcc reads otherwise than clang does stays sequential.
// RUN: %differential %s --ranks 2 --transports auto
#include <stdio.h>

#define TRACED(x, y) ((x) + (y) + __LINE__)

enum { N = 900 };
static long a[N];
static struct {
    unsigned count : 20, kind : 2;
} s[N];

int main(void)
{
    for (int i = 0; i < N; i++) // stays
        a[i] += s[i].count++ - 9 < 0;
    for (int i = 0; i < N; i++) // stays
        a[i] += 2 * (({ s[i].count; }) - 9 < 0);
    for (int i = 0; i < N; i++) // stays
        a[i] += 4 * sizeof(s[i].kind = 1);
    for (int i = 0; i < N; i++) // splits
        a[i] += (++s[i].count - 9 < 0) * 32, s[i].kind++;
    for (int i = 0; i < N; i++) // stays
        a[i] += i * 11400714819323198485 >> 40;
    for (int i = 0; i < N; i++) // splits
        a[i] += (i * 11400714819323198485u >> 40) + (i * 0x9e3779b97f4a7c15 >> 40);
    for (int i = 0; i < N; i++) // stays
        a[i] += TRACED(i,
                       1);
    for (int i = 0; i < N; i++) // splits
        a[i] += TRACED(i, 1);
    printf("%ld\n", a[N - 1]);
}
