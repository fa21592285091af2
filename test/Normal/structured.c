// Early returns, continue and switch become if-else, without gotos.
// RUN: %parcc --dump=ir %s -o %t.c 2>&1 | FileCheck %s --implicit-check-not=goto
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

#define BUMP(x)                                                                                    \
    do {                                                                                           \
        if ((x) > 90)                                                                              \
            break;                                                                                 \
        (x) += 2;                                                                                  \
    } while (0)

enum { N = 200 };
static int a[N];

static int sign(int x)
{
    if (x < 0)
        return -1;
    if (x == 0)
        return 0;
    return 1;
}

int main(void)
{
    // CHECK:      if (i % 3 != 0)
    // CHECK-NEXT: a[i] = i - 50 < 0 ? -1 : i - 50 == 0 ? 0 : 1;
    for (int i = 0; i < N; i++) { // splits
        if (i % 3 == 0)
            continue;
        a[i] = sign(i - 50);
    }
    for (int i = 0; i < N; i++) { // splits
        switch (i % 11) {
            int t;
        case 0:
        case 1:
            a[i] += 5;
            // fall through
        default:
            a[i] *= 3;
            // fall through
        case 2:
            t = a[i] + i;
            a[i] = t;
            break;
        case 3 ... 5:
            if (i > 100)
                break;
            t = 9;
            a[i] -= t;
            break;
        case 6:
            a[i] = 77;
        }
        BUMP(a[i]);
    }
    for (int i = 0; i < N; i++)
        printf("%d\n", a[i]);
}
