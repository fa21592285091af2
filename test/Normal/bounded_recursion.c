// Recursion along pointers is inlined to the end if its depth is a constant, and refused if not.
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 100 };
static int next[N], out[N];

static const int *follow(const int *link, int depth)
{
    return depth == 0 ? link : follow(&next[*link], depth - 1);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        next[i] = (i * 37 + 5) % N;
    for (int i = 0; i < N; i++) // splits
        out[i] = *follow(&next[i], 3);
    for (int i = 0; i < N; i++) // stays
        out[i] += *follow(&next[i], i % 4);
    for (int i = 0; i < N; i++)
        printf("%d\n", out[i]);
}
