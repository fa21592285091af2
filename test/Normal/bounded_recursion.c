// Recursion through memory is inlined to the end if its depth is a constant, and refused if not.
// RUN: %differential %s
#include <stdio.h>

enum { N = 100 };
static int next[N], out[N];

static void follow(int node, int depth, int *sum)
{
    if (depth == 0)
        return;
    *sum += node;
    follow(next[node], depth - 1, sum);
    follow(next[node] / 2, depth - 1, sum);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        next[i] = (i * 37 + 5) % N;
    for (int i = 0; i < N; i++) // splits
        follow(i, 3, &out[i]);
    for (int i = 0; i < N; i++) // stays
        follow(i, i % 4, &out[i]);
    for (int i = 0; i < N; i++)
        printf("%d\n", out[i]);
}
