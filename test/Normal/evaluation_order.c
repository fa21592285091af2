// A value is saved if a later call changes it, and unsequenced calls run in gcc's order.
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 97 };
static int out[N][6];

static int next(int *state)
{
    *state = *state * 3 + 1;
    return *state;
}

static int pair(int left, int right)
{
    return left * 1000 - right;
}

int main(void)
{
    for (int i = 0; i < N; i++) { // splits
        int s = i % 5;
        out[i][0] = next(&s) - next(&s);
        out[i][1] = pair(next(&s), next(&s));
        s += next(&s);
        out[i][2] = s;
        out[i][3] = s + next(&s);
        s = i;
        out[i][4] = s - next(&s);
        out[i][5] = next(&s) > 40 ? next(&s) : s;
    }
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 6; k++)
            printf("%d\n", out[i][k]);
}
