// Side effects become statements, with no temporary where none is needed.
// RUN: %parcc --dump=ir %s -o %t.c 2>&1 | FileCheck %s
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 301 };
static int a[N], b[N], c[2 * N];

static int twice(int x)
{
    return 2 * x;
}

static void compound(void)
{
    // CHECK: a[i] += (i > 9 && b[i]) ? 1 : i;
    for (int i = 0; i < N; i++) // splits
        a[i] += i > 9 && b[i] ? 1 : i;
}

static void walk(int *p, const int *q)
{
    // CHECK:      p[0] = q[0];
    // CHECK-NEXT: q++;
    // CHECK-NEXT: p++;
    for (int i = 0; i < N; i++) // splits
        *p++ = *q++;
}

static void sequenced(void)
{
    for (int i = 0; i < N; i++) { // splits
        int k = i, x, y;
        k = twice(k++);
        x = y = (k++, k) + (a[i] & 1 && (b[i] += 3) > 50);
        c[2 * i] = c[2 * i + 1] = k-- ? x + k : y;
        a[i] = b[i]++ + ({
                   int t = k * k;
                   t - 1;
               });
    }
}

int main(void)
{
    compound();
    walk(b, a);
    sequenced();
    for (int i = 0; i < N; i++)
        printf("%d %d %d\n", a[i], b[i], c[2 * i]);
}
