// What normal form cannot express is refused, with its reason, unless it can never run.
// RUN: %parcc --report %s -o %t.c 2>&1 | grep remark: | FileCheck %s
#include <assert.h>
#include <stdlib.h>

int a[1000], *latest, external(int);

static int remember(int x)
{
    static int last;
    return last += x;
}

static int counted(int n)
{
    latest = &a[n];
    return n < 2 ? n : counted(n - 1) + counted(n - 2);
}

static int traced(int x, int verbose)
{
    if (verbose)
        __asm__("nop");
    return x;
}

int refused(int n, int (*f)(int))
{
    for (int i = 0; i < n; i++) // CHECK: 'external' has unknown effects
        a[i] = external(i);
    for (int i = 0; i < n; i++) // CHECK: 'f' has unknown effects
        a[i] = f(i);
    for (int i = 0; i < n; i++) // CHECK: keeps state in static 'last'
        a[i] = remember(i);
    for (int i = 0; i < n; i++) // CHECK: recursive 'counted'
        a[i] = counted(i);
    for (int i = 0; i < n; i++) // CHECK: is not understood
        a[i] = traced(i, n);
    for (int i = 0; i < n; i++) // CHECK: independent iterations
        a[i] = traced(i, 0);
    for (int i = 0; i < n; i++) // CHECK: an error exit can leave the loop early
        assert(a[i] > 0);
    for (int i = 0; i < n; i++) // CHECK: 'return' can leave the loop early
        if (a[i])
            return i;
    for (int i = 0; i < n; i++) { // CHECK: 'goto again' jumps backwards
    again:
        if (a[i]-- > 9)
            goto again;
    }
    for (int i = 0; i < n; i++) // CHECK: 'goto' can leave the loop early
        if (a[i])
            goto done;
done:
    return 0;
}
