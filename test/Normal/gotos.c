// A jump out of an inner loop stays a forward goto.
// RUN: %parcc --dump=ir %s -o %t.c 2>&1 | FileCheck %s
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 400 };
static int a[N];

static int is_prime(int n)
{
    if (n < 2)
        return 0;
    // CHECK: goto end_is_prime
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return 1;
}

int main(void)
{
    for (int i = 0; i < N; i++) { // splits
        int x, y = 0;
        if (is_prime(i))
            goto store;
        for (x = 0; x < 9; x++)
            for (y = 0; y < 9; y++)
                if (x * y == i)
                    goto found;
        continue;
        int late;
    found:
        late = x * 10;
        y += late;
    store:
        a[i] = y + 1;
    }
    for (int i = 0; i < N; i++)
        printf("%d\n", a[i]);
}
