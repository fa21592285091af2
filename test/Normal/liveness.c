// A value that a loop leaves is kept if any path reads it: by a jump, a later pass of an
// enclosing loop, a case, or a pointer.
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 64 };
static int a[N];

int main(void)
{
    int i, again = 0, looped = 0, jumped = 0, chosen = 0, pointed = 0, *alias = &pointed;
    int scratch[2] = {0}, *kept = &again;

    for (int pass = 0; pass < 3; pass++) {
        printf("%d\n", looped);
        for (i = 0; i < N; i++) // splits
            a[i] = looped = i + pass;
    }
top:
    printf("%d\n", jumped);
    for (i = 0; i < N; i++) // splits
        a[i] += jumped = chosen = pointed = 3 * i;
    if (!again++)
        goto top;
    switch (again) {
    case 1:
        chosen = 0;
        // fall through
    case 2:
        printf("%d %d\n", chosen, *alias);
    }
    for (i = 0; i < N; i++) {
        kept = scratch;
        kept[1] = a[i];
        a[i] = kept[1] + 1;
    }
    printf("%d %d\n", kept[1], a[N - 1]);
}
